"""The step that made the part of a request which the provider refused."""

from __future__ import annotations

import re
from itertools import islice
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.origins.finder import Origins
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.origins.pointers import Pointed, pointed_in_request
from agentlog.analysis.origins.sightings import leaves
from agentlog.analysis.origins.source_flow import UNKNOWN
from agentlog.journal.recording import Step
from agentlog.short_text import parsed
from agentlog.values import capture

NEWEST_STEPS = 2_000
NEWEST_REPLIES = 50

_RESULT_IDS = ("tool_call_id", "tool_use_id", "call_id")
_RESULT_FIELDS = ("content", "output")
_GONE = re.compile(r"(?i)not found|expired|no longer")
_NOTHING = re.compile(r"(?i)empty|\bnull\b|\bblank\b|whitespace")
_OF_A_FORM = re.compile(
    r"(?i)(?:expected|should be|must be).{0,20} (?:string|array|list)|(?:string|array) expected"
)
_TERM = re.compile(r"[`'](\w+)[`']")
_ID = re.compile(r"\b[a-z]+_[\w-]*\d[\w-]*")


def maker_of_refused_part(call: Step, finder: Origins) -> Origin | None:
    """Its `var` is what the error calls the part. None for a part that the harness added or renamed."""
    if not (call.failure and call.answer and call.answer.attempts[-1:] in ([400], [404], [422])):
        return None
    message = call.failure.error.message
    ended = (step for step in reversed(finder.steps) if step.end and step.end.ended <= call.started)
    earlier = list(islice(ended, NEWEST_STEPS))
    replies = [step for step in earlier if step.request and step.answer][:NEWEST_REPLIES]
    if pointed := pointed_in_request(message, call):
        tool = _tool_behind(pointed, earlier)
        if tool and pointed.value and _OF_A_FORM.search(message):
            return None  # It is for the harness to give a result the form that the provider takes.
        maker = tool or _writer_of(pointed, replies)
        if maker and maker.answer and _was_dropped(message, pointed, maker):
            return None
        if maker is None and type(pointed.value) is str and pointed.item.get("role") != "assistant":
            named = [(pointed.text, capture(pointed.value), True)]
            origins = finder.of_values(named, call.started, call, lambda *_: UNKNOWN).origins
            return next((origin for origin in origins if origin.by == "equal"), None)
        return Origin(pointed.text, maker, "request") if maker else None
    for name in _ID.findall(message[:300]) if _GONE.search(message) else ():
        if writer := next((step for step in replies if _wrote(step, name)), None):
            return Origin(name, writer, "request")
    answered = exchanges.new_result_ids(call) if _NOTHING.search(message) else ()
    tools = (step for step in earlier if step.tag == "tool" and step.fields.get("call_id") in answered)
    empty = [step for step in tools if step.result and step.result.kept == "exact" and not step.result.data]
    return Origin("an empty result", empty[0], "request") if len(empty) == 1 else None


def _tool_behind(pointed: Pointed, earlier: list[Step]) -> Step | None:
    for part in reversed(pointed.way):
        is_result = type(part) is dict and not part.keys().isdisjoint(_RESULT_FIELDS)
        ids = [part[key] for key in _RESULT_IDS if key in part] if is_result else []
        if ids and any(field in pointed.text for field in _RESULT_FIELDS):
            return next((one for one in earlier if one.result and one.fields.get("call_id") == ids[0]), None)
    return None


def _writer_of(pointed: Pointed, replies: list[Step]) -> Step | None:
    """The call whose reply holds both the message and the field that was refused."""
    texts = [
        leaf for path, leaf in leaves(pointed.item) if type(leaf) is str and path[-1] not in ("role", "type")
    ]
    if pointed.item.get("role", "assistant") != "assistant" or not texts:
        return None
    writer = next((step for step in replies if _wrote(step, max(texts, key=len))), None)
    return writer if writer and pointed.is_whole and _wrote(writer, pointed.value) else None


def _was_dropped(message: str, pointed: Pointed, writer: Step) -> bool:
    """The error asks for a part that the reply had, and that the request's copy of it lacks."""
    sent = [leaf for _, leaf in leaves(pointed.item)]
    return any(word not in sent and _wrote(writer, word) for word in _TERM.findall(message[:500]))


def _wrote(call: Step, data: Any) -> bool:
    body = bytes(call.answer.body) if call.answer else b""
    held = [leaf for _, leaf in leaves(parsed(body.decode(errors="replace")))]
    return all(leaf in held for _, leaf in leaves(data))
