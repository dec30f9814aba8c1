"""Stands in for `agentlog` beside a program, and gives the same calls to Sentry. Nothing is sent."""

import functools
import inspect
import json
import os
import pkgutil
import sys
from contextlib import contextmanager
from pathlib import Path

import sentry_sdk
from sentry_sdk.traces import start_span


class ToFile(sentry_sdk.Transport):
    def capture_envelope(self, envelope):
        with open("sentry.jsonl", "a") as file:
            for item in envelope.items:
                file.write(json.dumps({"type": item.type, "payload": json.loads(item.get_bytes())}) + "\n")


# A word in the program's source, and the integration that it calls for.
_INTEGRATIONS = {
    "openai": "openai.OpenAIIntegration",
    "anthropic": "anthropic.AnthropicIntegration",
    "langchain": "langchain.LangchainIntegration",
    "langgraph": "langgraph.LanggraphIntegration",
    "pydantic_ai": "pydantic_ai.PydanticAIIntegration",
    "from agents ": "openai_agents.OpenAIAgentsIntegration",
    "from mcp": "mcp.MCPIntegration",
}


def _integrations():
    """Left to itself, Sentry imports every installed library that it supports, which is only slow."""
    program = Path(sys.argv[0]).read_text()
    for word, integration in _INTEGRATIONS.items():
        if word in program:
            yield pkgutil.resolve_name(f"sentry_sdk.integrations.{integration}")()


sentry_sdk.init(
    dsn=os.environ["SENTRY_DSN"],
    transport=ToFile,
    traces_sample_rate=1.0,
    auto_enabling_integrations=False,
    integrations=list(_integrations()),
    release="1",
    spotlight=False,
    shutdown_timeout=60,
)


@contextmanager
def _span(name, attributes, outputs):
    filled = {}
    with start_span(name, attributes) as span:
        try:
            yield filled
        except Exception as error:
            # Sentry's own agent integrations report a tool's exception, even one that is caught later.
            sentry_sdk.capture_exception(error)
            raise
        for key in outputs.keys() & filled.keys():
            span.set_attribute(outputs[key], str(filled[key]))


def tool_call(name, args):
    attributes = {"sentry.op": "gen_ai.execute_tool", "gen_ai.tool.input": str(args)}
    return _span(name, attributes, {"result": "gen_ai.tool.output"})


def llm_call(model, prompt):
    attributes = {"sentry.op": "gen_ai.chat", "gen_ai.request.messages": prompt}
    return _span(f"chat {model}", attributes, {"response": "gen_ai.response.text"})


def session(agent, task):
    return _span(agent, {"sentry.op": "gen_ai.invoke_agent", "task": task}, {})


def tool(function):
    bind = inspect.signature(function).bind

    def plain(*args, **kwargs):
        with tool_call(function.__name__, bind(*args, **kwargs).arguments) as call:
            call["result"] = function(*args, **kwargs)
        return call["result"]

    async def awaited(*args, **kwargs):
        with tool_call(function.__name__, bind(*args, **kwargs).arguments) as call:
            call["result"] = await function(*args, **kwargs)
        return call["result"]

    return functools.wraps(function)(awaited if inspect.iscoroutinefunction(function) else plain)


trace = tool
