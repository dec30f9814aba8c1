"""Stands in for `agentlog` beside a program, and gives the same calls to Logfire. Nothing is sent."""

import atexit
import os
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import logfire
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

_file = open("logfire.jsonl", "w")  # noqa: SIM115 - spans end until the process does
_exporter = ConsoleSpanExporter(out=_file, formatter=lambda span: span.to_json(indent=None) + "\n")
logfire.configure(
    send_to_logfire=False,
    console=False,
    metrics=False,
    additional_span_processors=[SimpleSpanProcessor(_exporter)],
)
_program = Path(sys.argv[0]).read_text()
if "pydantic_ai" in _program:
    logfire.instrument_pydantic_ai()
elif "from agents " in _program:
    import agents

    agents.set_trace_processors([])
    agents.set_tracing_disabled(False)
    logfire.instrument_openai_agents()
elif "openai" in _program:
    logfire.instrument_openai()
if "anthropic" in _program:
    logfire.instrument_anthropic()
if "from langchain" in _program or "from langgraph" in _program:
    # Logfire's way to trace these: LangSmith makes the spans, in a thread of its own.
    os.environ.update(LANGSMITH_TRACING="true", LANGSMITH_OTEL_ENABLED="true", LANGSMITH_OTEL_ONLY="true")
    from langchain_core.tracers.langchain import wait_for_all_tracers

    atexit.register(wait_for_all_tracers)


def _uncaught(*exc_info):
    logfire.exception("uncaught", _exc_info=exc_info)


sys.excepthook = _uncaught
threading.excepthook = lambda raised: _uncaught(*raised[:3])


def tool(function):
    return logfire.instrument(function.__name__, record_return=True)(function)


@contextmanager
def tool_call(name, args):
    filled = {}
    with logfire.span(name, **args) as span:
        yield filled
        span.set_attributes(filled)


def llm_call(model, prompt):
    return tool_call(f"chat {model}", {"prompt": prompt})


def session(agent, task):
    return logfire.span(agent, task=task)


trace = tool
