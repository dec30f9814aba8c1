"""Passes model and tool steps to tracers, as they end or from the journal."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from agentlog import faults
from agentlog.analysis import exchanges
from agentlog.analysis.step_tree import lineage
from agentlog.capture.state import recorder
from agentlog.journal.recording import Step
from agentlog.journal.records import headline
from agentlog.values import Value, plain, redact_data, redact_text
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import SYSTEM_ROLES, Prompt
from agentlog.wire.formats import read_request
from agentlog_exporters.transcripts.protocol import Tracer, fed_turn

NO_AGENT = "main"

_METHODS = ("trace_prompt", "trace_response", "log_tool_call", "log_tool_result")
_tracers: list[Tracer] = []

Call = tuple[str, tuple[Any, ...]]


def add_tracer(tracer: Tracer) -> None:
    """Send a tracer every model and tool call that ends in this process from now on, while agentlog is on.

    Args:
        tracer: A `FileTracer`, or your own object with the methods of `Tracer`.

    Example:
        agentlog.add_tracer(agentlog.FileTracer("transcript"))
    """
    if isinstance(tracer, type) or not any(hasattr(tracer, method) for method in _METHODS):
        faults.notice("add_tracer takes a Tracer, such as FileTracer(); ignoring what it was given")
    elif not any(tracer is known for known in _tracers):
        _tracers.append(tracer)
        recorder.state.listeners[_on_step] = None


def in_order_told(steps: Iterable[Step]) -> list[Step]:
    """Model and tool steps as a tracer in the program met them, and then those that never ended."""
    told = [step for step in steps if step.tag in ("llm", "tool")]
    return sorted(told, key=lambda step: (step.end.told or step.end.ended) if step.end else float("inf"))


def feed(step: Step, tracers: Iterable[Tracer]) -> None:
    calls = _model_calls(step) if step.tag == "llm" else _tool_calls(step)
    agent = _agent(step)
    token = fed_turn.set(step.first.span if step.tag == "llm" else str(step.fields.get("asked_by", "")))
    try:
        for tracer in tracers:
            for method, arguments in calls:
                try:
                    getattr(tracer, method)(agent, *arguments)
                except (Exception, SystemExit) as error:  # The user's error, so AGENTLOG_STRICT ignores it.
                    culprit = f"{type(tracer).__name__}.{method}"
                    faults.notice(f"{culprit} raised {type(error).__name__}; the program continues")
    finally:
        fed_turn.reset(token)


def readable(value: Value) -> Any:
    """The value as plain data; its descriptor, where it could not be kept."""
    return (
        value.d if value.kept == "opaque" and not isinstance(value.data, dict | list) else plain(value.data)
    )


def _on_step(step: Step) -> None:
    # A tracer's own steps would feed it for ever.
    if step.tag in ("llm", "tool") and fed_turn.get() is None:
        feed(step, list(_tracers))


def _model_calls(step: Step) -> list[Call]:
    body = step.request_body()
    prompt = read_request(step.request.format, body) if step.request and body else Prompt()
    new: list[str] = []
    for message in reversed(prompt.messages):
        if message.role == "assistant" and new:
            break
        if message.role not in SYSTEM_ROLES:
            new.append(wording(message.parts))
    calls: list[Call] = [("trace_prompt", (prompt.system, "\n\n".join(reversed(new))))]
    if step.end is not None:
        reply = exchanges.reply(step)
        said = wording(reply.choices[0].parts) if reply and reply.choices else exchanges.reply_text(step)
        mishap = "" if step.status == "ok" else f"[{_mishap(step)}]"
        calls.append(("trace_response", ("\n".join(filter(None, (said, mishap))),)))
    return calls


def _tool_calls(step: Step) -> list[Call]:
    args = {name: readable(value) for name, value in step.args.items()}
    # The arguments may hold a secret that was only given away later.
    calls: list[Call] = [("log_tool_call", (step.name, redact_data(args)))]
    if step.end is not None:
        succeeded = step.status == "ok"
        result = readable(step.result) if step.result else None if succeeded else _mishap(step)
        calls.append(("log_tool_result", (step.name, result, succeeded)))
    return calls


def _mishap(step: Step) -> str:
    return headline(step.failure.error) if step.failure else step.status


def _agent(step: Step) -> str:
    """The nearest agent or stage around it in its session, or else the session's agent."""
    around = (each for each in lineage(step.parent) if each.session is step.session)
    name = next((each.first.name for each in around if each.first.tag == "span"), None)
    return redact_text(name or step.session.info.agent or NO_AGENT)
