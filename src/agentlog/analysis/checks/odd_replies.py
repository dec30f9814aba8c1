"""Of the JSON replies to one prompt, the one whose form differs in the way that an error says."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agentlog.analysis import exchanges
from agentlog.analysis.checks import contrasts
from agentlog.analysis.errors import OF_THE_WRONG_TYPE, is_of_parsing
from agentlog.analysis.findings import Finding
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import parsed

LEAST = 3

_MAY_BE_LEFT_OUT = re.compile(r"(?i)\b(?:null|optional|omit|leave out|if any)\b")
_OF_A_LENGTH = re.compile(r"(?i)\blength")
_FENCE = re.compile(r"\A\s*```\w*|```\s*\Z")


def odd_replies(calls: list[Step], error: Error) -> Iterator[Finding]:
    """A batch is often used after its last call, so the newest reply need not be the one in hand."""
    is_of_a_length = _OF_A_LENGTH.search(error.message[:200])
    if not (error.type in ("KeyError", *OF_THE_WRONG_TYPE) or is_of_parsing(error) or is_of_a_length):
        return
    calls = [step for step in calls if step.status == "ok" and step.answer and not step.answer.tool_calls]
    replies = [_content(step) for step in calls]
    column = contrasts.Column(replies, range(len(calls)), "replies", least=LEAST)
    found = [odd for odd in contrasts.among_values(column) if _explains(odd, replies, error)]
    for odd in found if len(found) == 1 else ():
        if not _MAY_BE_LEFT_OUT.search(" ".join(exchanges.new_input(calls[odd.place]))):
            yield Finding(calls[odd.place], "reply_unlike", re.sub("^None", "no content", odd.text))


def _content(call: Step) -> object:
    """An SDK gives no content for an empty reply, and none for a refusal."""
    said = exchanges.reply_text(call).strip()
    is_refusal = call.answer and not said.startswith(("{", "[")) and b'"refusal":"' in bytes(call.answer.body)
    return parsed(_FENCE.sub("", said)) if said and not is_refusal else None


def _explains(odd: contrasts.Contrast, replies: list[object], error: Error) -> bool:
    said = error.message.partition("\n")[0]
    if odd.kind == "odd_keys":
        lacking = re.search(r"lacks (.+?)(?: and has| in \d)", odd.text)
        return error.type == "KeyError" and bool(lacking and said.strip("'") in lacking[1].split(", "))
    if odd.kind == "odd_shape":
        lists = map(odd.field_of, replies)
        total = sum(len(items) for items in lists if type(items) is list)
        return bool(_OF_A_LENGTH.search(said)) and str(total) in re.findall(r"\d+", said)
    if odd.kind != "odd_type":
        return False
    kind = type(odd.field_of(replies[odd.place]))
    if error.type == "JSONDecodeError":
        return not odd.path and kind in (str, type(None))
    return error.type in OF_THE_WRONG_TYPE and re.search(rf"\b{kind.__name__}\b", said) is not None
