"""Turns imported spans into a script. They hold what was said, but not the requests as they were sent."""

from __future__ import annotations

import builtins
from collections.abc import Iterator
from typing import Any

import msgspec

from agentlog.analysis.failures import incidents
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Raised
from agentlog.replay.call_index import arguments_of, canonical
from agentlog.replay.crashes import UNHANDLED, crashes_of
from agentlog.replay.script import FORMAT, AnyEntry, Crash, ModelEntry, Refusal, Script, ToolEntry
from agentlog.settings import CAPTURE_CONTENT
from agentlog.values import Value, capture, capture_all
from agentlog.wire.conversation import ROLES, SYSTEM_ROLES, Prompt, Reply, ToolCall, ToolResult
from agentlog.wire.formats import GEN_AI, read_reply, read_request
from agentlog.wire.loose import Object, parsed

_JSON_TYPES = ("NoneType", "bool", "int", "float", "str", "list", "dict")
# How a failed model call is answered, by the name of the SDKs' exception.
_ATTEMPTS: dict[str, int | str] = {
    "BadRequestError": 400, "AuthenticationError": 401, "PermissionDeniedError": 403, "NotFoundError": 404,
    "ConflictError": 409, "UnprocessableEntityError": 422, "RateLimitError": 429, "InternalServerError": 500,
    "OverloadedError": 529, "APITimeoutError": "ReadTimeout", "APIConnectionError": "ConnectError",
}  # fmt: skip


def script_of_spans(recording: Recording) -> tuple[Script, list[Step]]:
    """Also the step of each of its calls."""
    info, closed = recording.session.info, recording.session.closed
    if missing := sum(log.info.missing_steps for log in recording.sessions.values()):
        raise Refusal(f"{info.id} lacks {missing} of its steps; import or pull the rest of its spans")
    script = Script(
        format=FORMAT,
        session=info.id,
        redaction=0,
        is_from_spans=True,
        crash=_crash(recording),
        exit_code=closed.exit_code if closed else None,
    )
    calls = [
        step for step in recording.steps if step.tag in ("llm", "tool") and not step.fields.get("by_provider")
    ]
    results = _results_in_messages(calls)
    parts: dict[str, int] = {}
    steps = []
    for step in calls:
        entries: list[AnyEntry] = (
            [_tool_entry(step)]
            if step.tag == "tool"
            else [_model_entry(step, parts, script), *_tools_without_spans(step, results)]
        )
        for entry in entries:
            entry.inside = [each.name for each in lineage(step.parent) if each.tag == "tool"]
            entry.session = None if step.session is recording.session else step.session.info.id
            script.calls.append(entry)
            steps.append(step)
    script.fingerprints = {entry.name: [""] for entry in script.calls if isinstance(entry, ToolEntry)}
    return script, steps


def conversation(prompt: Prompt, *, with_system: bool = True) -> list[Object]:
    """What a request says, in one form for every API and every instrumentation."""
    items: list[Object] = [{"role": "system", "text": prompt.system}] if prompt.system and with_system else []
    for message in prompt.messages:
        role = ROLES.get(message.role, message.role)
        for part in message.parts:
            if isinstance(part, ToolResult):
                items.append({"role": "tool", "result": _as_data(part.response)})
        if role == "tool" and message.text:
            items.append({"role": "tool", "result": _as_data(message.text)})
        elif message.text and role not in SYSTEM_ROLES:
            items.append({"role": role, "text": message.text})
        calls = (part for part in message.parts if isinstance(part, ToolCall))
        items += ({"role": role, "tool": call.name, "arguments": call.arguments} for call in calls)
    return items


def _as_data(response: Any) -> Any:
    return parsed(response) if type(response) is str else response


def _crash(recording: Recording) -> Crash | None:
    """Production may have answered it with a 500, where the program that replays it exits."""
    crash = next(iter(crashes_of(recording)), None)
    if crash is None:
        return None
    same = (each for each in incidents(recording) if each.failure.error.message == crash.message)
    has_escaped = any(step.parent is None and step.tag == "span" for each in same for step in each.crossed)
    if has_escaped or not crash.was_handled:
        crash.how, crash.tool, crash.args = UNHANDLED, None, {}
    return crash


def _model_entry(step: Step, parts: dict[str, int], script: Script) -> ModelEntry:
    items = conversation(_prompt(step))
    reply = read_reply(GEN_AI.name, step.answer.body) if step.answer else Reply()
    if not items or (step.status == "ok" and not reply.choices):
        raise Refusal(
            f"the spans of {script.session} lack the messages of step {step.number} ({step.name}), so it "
            f"cannot be replayed; export a bundle, or record with {CAPTURE_CONTENT}=true"
        )
    indexes = []
    for item in items:
        indexes.append(parts.setdefault(canonical(item), len(parts)))
        script.parts += [item] * (len(parts) - len(script.parts))
    entry = ModelEntry(step=step.number, name=step.name, format=GEN_AI.name, request={"messages": indexes})
    entry.status = step.status
    if step.status == "ok" and step.answer:
        entry.attempts, entry.reply = [200], parsed(bytes(step.answer.body))
    elif step.failure:
        error = step.failure.error
        entry.attempts, entry.message = [_ATTEMPTS.get(error.type, 500)], error.message
        entry.reply = {"error": {"message": error.message}}
    return entry


def _prompt(step: Step) -> Prompt:
    return read_request(GEN_AI.name, step.request_body() or b"{}")


def _tool_entry(step: Step) -> ToolEntry:
    entry = _reported(step, step.name, step.args)
    entry.status, result = step.status, step.result
    if step.failure:
        # Spans name no module but the built-in one, so the class is known by its name alone.
        kind, entry.message = step.failure.error.type, step.failure.error.message
        module = "builtins" if hasattr(builtins, kind) else ""
        entry.raised = Raised(classes=[f"{module}:{kind}"], args=[capture(entry.message)])
    elif result is None or result.kept == "opaque" or result.is_cut:
        entry.lacks = "its span does not hold its whole result"
    elif result.d.get("t") not in _JSON_TYPES:
        entry.lacks = f"its span holds its result ({result.d.get('t')}) only as JSON"
    else:
        entry.result = result.data
    return entry


def _reported(step: Step, name: str, args: dict[str, Value]) -> ToolEntry:
    """Optional, since only a tool that is wrapped here, or that a framework runs, asks for its answer."""
    return ToolEntry(step=step.number, name=name, args=arguments_of(args), is_optional=True, is_reported=True)


def _results_in_messages(calls: list[Step]) -> dict[str, Any]:
    """By the id of the tool call, for the tools that have no span."""
    with_spans = {step.name for step in calls if step.tag == "tool"}
    found: dict[str, Any] = {}
    for prompt in (_prompt(step) for step in calls if step.tag == "llm"):
        wanted = {call.id for call in prompt.tool_calls if call.id and call.name not in with_spans}
        found |= {each.id: each.response for each in prompt.tool_results if each.id in wanted}
    return found


def _tools_without_spans(step: Step, results: dict[str, Any]) -> Iterator[ToolEntry]:
    for call in read_reply(GEN_AI.name, step.answer.body).tool_calls if step.answer else ():
        if call.id in results and type(call.arguments) is dict:
            entry = _reported(step, call.name, capture_all(call.arguments.items()))
            entry.result = capture(msgspec.to_builtins(_as_data(results[call.id]))).data
            yield entry
