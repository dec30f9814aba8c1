"""What went into a step and what came out, in a form that can be compared between runs."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from agentlog import wire
from agentlog.analysis import exchanges
from agentlog.analysis.failures import failure_identity
from agentlog.journal.recording import Step
from agentlog.values import Value, plain
from agentlog.wire.formats import GEN_AI
from agentlog.wire.loose import NOT_JSON, parsed

CALLS = ("tool", "llm", "span")

_PREVIEWED_CHARS = 500
"""Well within the preview of a reply that a span holds."""

# UUIDs, timestamps and addresses in a repr: what differs between any two runs of the same program.
_VOLATILE = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?| at 0x[0-9a-f]+",
    re.IGNORECASE,
)
_WORD_WITH_DIGIT = re.compile(r"(?<![\w.-])(?=[\w.-]*\d)[\w.-]+")


class Said(NamedTuple):
    """One message. Ids of tool calls are left out, since a provider makes new ones for every run."""

    role: str
    text: str


@dataclass(slots=True, eq=False)
class Contents:
    step: Step
    kind: tuple[str, str]
    """Only steps of one kind can stand for each other."""
    given: dict[str, Any]
    """Arguments, logged fields, or a model call's settings and tools."""
    messages: list[Said]
    outcome: dict[str, Any]
    input_key: int
    """Equal for inputs that differ at most in volatile text."""
    outcome_key: int


def read_contents(steps: list[Step], *, in_outline: bool) -> list[Contents]:
    """An outline is what a span holds without content: descriptors, and no request."""
    histories = None if in_outline else _Histories()
    return [_contents(step, histories) for step in steps]


def lacks_requests(steps: list[Step]) -> bool:
    """The run was exported without its messages."""
    return any(step.tag == "llm" and step.request is None and step.session.info.imported for step in steps)


def whole(value: Value) -> Any:
    """Plain data; the descriptor where no snapshot was kept."""
    return value.d if value.data is None and value.kept == "opaque" else plain(_with_sets_sorted(value.data))


def said_in_reply(step: Step) -> str | None:
    """The text and tool calls of a model's reply; None where there was none, or it was not kept."""
    if step.answer is None or step.session.info.shapes_only:
        return None
    reply = exchanges.reply(step)
    return wire.wording(reply.choices[0].parts) if reply and reply.choices else None


def canonical(data: object) -> str:
    return msgspec.json.encode(data, order="sorted").decode()


def steady(text: str) -> str:
    return _VOLATILE.sub("?", text)


def _contents(step: Step, histories: _Histories | None) -> Contents:
    given = {name: whole(value) if histories else value.d for name, value in step.args.items()}
    messages: list[Said] = []
    name = step.name
    if step.tag == "llm":
        given, messages = histories.read(step) if histories else ({"model": name}, [])
        name = ""
    elif step.tag == "log":
        given, name = {"msg": name, **given}, _WORD_WITH_DIGIT.sub("?", name)
    elif step.tag == "vars":
        name = ", ".join(sorted(given))
    outcome = _outcome(step, in_outline=histories is None)
    input_key = hash((steady(canonical(given)), *(map(histories.key, messages) if histories else ())))
    return Contents(
        step, (step.tag, name), given, messages, outcome, input_key, hash(steady(canonical(outcome)))
    )


def _outcome(step: Step, *, in_outline: bool) -> dict[str, Any]:
    found: dict[str, Any] = {"status": step.status}
    if step.failure:
        error = step.failure.error
        # The pattern of the message, so that the same failure with other values is no change of its own.
        kind, _, _, code, pattern, *_ = failure_identity(error)
        found["error"] = f"{kind}: {pattern or code}"
    if step.result is not None:
        result = step.result.d if in_outline else whole(step.result)
        found |= {"result": result, "result_type": step.result.d.get("t")}
    if step.answer:
        reply = said_in_reply(step)
        reply = reply[:_PREVIEWED_CHARS] if reply and in_outline else reply
        found |= {"reply": step.answer.out if reply is None else reply, "finish": step.answer.finish}
    return found


def _with_sets_sorted(data: Any) -> Any:
    """A set is recorded in the order of its hashes, which changes with each process."""
    if type(data) is list:
        return [_with_sets_sorted(item) for item in data]
    if type(data) is not dict:
        return data
    if data.get("$") in ("set", "frozenset"):
        return data | {"v": sorted(_with_sets_sorted(data["v"]), key=canonical)}
    return {key: _with_sets_sorted(item) for key, item in data.items()}


class _Histories:
    """Reads each distinct message once, however many requests repeat it."""

    def __init__(self) -> None:
        self._message = functools.cache(_read_message)
        self.key = functools.cache(lambda said: hash((said.role, steady(said.text))))

    def read(self, step: Step) -> tuple[dict[str, Any], list[Said]]:
        body = step.request_body()
        if body is None or step.request is None:
            return {"model": step.name}, []
        form = wire.FORMATS.get(step.request.format, GEN_AI)
        fields = msgspec.json.decode(body, type=dict[str, Raw])
        try:
            items = msgspec.json.decode(fields.get(form.history, b"[]"), type=list[Raw])
            fields.pop(form.history, None)
        except NOT_JSON:
            items = []  # A lone text, which is read with the rest.
        prompt = wire.read_request(form.name, msgspec.json.encode(fields))
        messages = [Said("system", wire.wording(prompt.instructions))] if prompt.instructions else []
        messages += [Said(each.role, wire.wording(each.parts)) for each in prompt.messages]
        messages += [self._message(form.name, bytes(item)) for item in items]
        tools = {tool.name: msgspec.to_builtins(tool) for tool in prompt.tools}
        return {"model": step.name, **prompt.settings, "tools": tools}, messages


def _read_message(format_name: str, item: bytes) -> Said:
    message = wire.FORMATS[format_name].read_message(parsed(item))
    return Said(message.role, wire.wording(message.parts))
