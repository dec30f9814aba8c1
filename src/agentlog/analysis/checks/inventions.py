"""An id that a model wrote though it was shown only others, and that the run then failed on."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agentlog.analysis import exchanges
from agentlog.analysis.conversations import Conversations
from agentlog.analysis.findings import Finding
from agentlog.analysis.trail import Trail
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import compact

_ID = re.compile(r"(?<![\w-])[A-Za-z]+[-_]?\d{2,}(?![\w-])")
_NOT_FOUND = re.compile(r"(?i)not found|no such|unknown|does not exist|\b404\b")
_SEARCHED_CHARS = 300
_MOST_CHARS = 2_000
_MOST_IDS = 5


def invented_id(trail: Trail, error: Error, talks: Conversations) -> Finding | None:
    found = [one for name, call in _failed_on(trail, error) for one in _invention(name, call, talks)]
    return found[0] if len({one.step for one in found}) == 1 else None


def sought_in_vain(failure: Finding, talks: Conversations) -> Finding | None:
    """A tool did not find what a model asked it for, and that is such an id."""
    tool = failure.step
    if failure.kind not in ("tool_failed", "odd_error") or failure.fault != "undetermined":
        return None
    said = tool.failure.error.message if tool.failure else compact(tool.result and tool.result.data)
    given = [one.data for one in tool.args.values()]
    is_a_miss = len(given) == 1 and _NOT_FOUND.search(said[:_SEARCHED_CHARS])
    names = (one for one in given if type(one) is str and _ID.fullmatch(one) and (is_a_miss or one in said))
    found = (one for name in names for call in failure.others for one in _invention(name, call, talks))
    return next(found, None)


def withheld_id(invention: Finding, result: str) -> str | None:
    """One of the invented id's form, which a tool gave and the model was not shown."""
    form = invention.subject.rstrip("0123456789")
    alike = (name for name in _ID.findall(result[:_MOST_CHARS]) if name.rstrip("0123456789") == form)
    return next((name for name in alike if not exchanges.was_shown(invention.step, name)), None)


def _failed_on(trail: Trail, error: Error) -> Iterator[tuple[str, Step]]:
    """The ids that the error names, or that a lookup found nothing for, each with a model call behind it."""
    for step in trail.sources:
        is_a_miss = step.tag == "tool" and step.result is not None and step.result.data is None
        if step.tag == "llm":
            yield from ((name, step) for name in _ID.findall(error.message[:_SEARCHED_CHARS])[:_MOST_IDS])
        elif is_a_miss and "NoneType" in error.message:
            for link in trail.links.get(step, ()):
                name = link.value and link.value.data
                if link.step.tag == "llm" and type(name) is str and _ID.fullmatch(name):
                    yield name, link.step


def _invention(name: str, call: Step, talks: Conversations) -> Iterator[Finding]:
    """Without ids of the same form to choose from, it may have been asked to make one up."""
    request = talks.all_told(call) or ""
    wrote = exchanges.reply_text(call) + compact(call.answer.tool_calls if call.answer else [])
    digits = name[len(prefix := name.rstrip("0123456789")) :]
    if name in wrote and digits not in request:
        for other in re.findall(rf"(?:\b|(?<=\\n)){re.escape(prefix)}\d+\b", request)[-1:]:
            text = f"it wrote {name}, but its request had only others, such as {other}"
            yield Finding(call, "invented_id", text, subject=name)
