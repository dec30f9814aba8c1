"""A call on the failing line that returned. The line then failed on its result, and not on its arguments."""

from __future__ import annotations

import re
from dataclasses import replace

from agentlog.analysis.errors import is_own_check, leading_frame
from agentlog.analysis.exchanges import reply_text, was_shown
from agentlog.analysis.origins.links import Links, Origin
from agentlog.analysis.origins.source_flow import Callees, last_name
from agentlog.analysis.origins.traced_values import telling_leaves
from agentlog.journal.recording import Step
from agentlog.journal.records import Error, Frame


def with_inline_results(links: Links, error: Error, callees: Callees, before: int) -> Links:
    """As in `Decimal(price_of(item))`, where no variable holds the price."""
    frame = leading_frame(error)
    # A check may have stopped short of a call, and a call that does not fit never ran.
    if frame is None or "" not in frame.flows or is_own_check(error) or error.parameters is not None:
        return links
    running = {one.function.rpartition(".")[2] for one in error.frames}
    for name in (name for name in frame.flows[""].near if name not in running):
        rest = _without_calls_of(name, frame.code)
        passed = [one for one in links.origins if one.is_central and not _mentions(rest, one.var)]
        call = callees.last_through(name, before) if rest != frame.code else None
        if call is None or call.status != "ok":
            continue
        if not passed and _gave_the_none(call, error, frame, rest):
            return replace(links, callees=[*links.callees, call])
        if not passed or not _was_made_with(call, passed) or _may_have_relayed(call, passed, frame.code):
            continue
        value = call.result if last_name(call) == name else None
        result = Origin(f"{name}(…)", call, "assigned" if value else "computed", value=value, frames=(frame,))
        origins = [replace(one, is_central=False) if one in passed else one for one in links.origins]
        aside = {one.step for one in passed}
        others = [step for step in links.callees if step not in aside]
        return replace(links, origins=[result, *origins], callees=others)
    return links


def _gave_the_none(call: Step, error: Error, frame: Frame, rest: str) -> bool:
    """As in `ask(text).strip()`, whose `rest` is `.strip()`. An SDK gives None for a reply with no text."""
    is_unheld = "NoneType" in error.message and all(one.d["t"] != "NoneType" for one in frame.values.values())
    # Another call, or an attribute of its result, may be the None.
    is_alone = not re.search(r"\w\([^),.]", re.sub(r"(?:^|(?<=[\s(\[{]))\.\w+\(", "", rest))
    return is_unheld and is_alone and call.tag == "llm" and not reply_text(call)


def _was_made_with(call: Step, passed: list[Origin]) -> bool:
    """A helper may have been called from elsewhere since, so its request must hold one of the values."""
    if any(one.step.started >= call.started for one in passed):
        return False
    held = (leaf for one in passed if one.value for leaf in telling_leaves(one.value.data))
    return call.tag != "llm" or any(was_shown(call, leaf) for leaf in held)


def _may_have_relayed(call: Step, passed: list[Origin], code: str) -> bool:
    """It was given a whole record or list, or gave back what it was given."""
    given = {one.var: one.value.data for one in passed if one.value}
    records = (var for var, data in given.items() if type(data) not in (str, int, float))
    is_whole = any(re.search(rf"(?<![\w.]){re.escape(var)}(?![\w.\[])", code) for var in records)
    gave = call.result and call.result.data
    return is_whole or (bool(gave) and any(str(gave) in data for data in given.values() if type(data) is str))


def _mentions(code: str, var: str) -> bool:
    root = re.escape(re.split(r"[.\[]", var)[0])
    return re.search(rf"(?<![\w.]){root}\b(?! = )", code) is not None


def _without_calls_of(name: str, code: str) -> str:
    call = re.search(rf"\b{re.escape(name)}\(", code)
    depth = 0
    for bracket in re.finditer(r"[()]", code[call.start() :]) if call else ():
        depth += 1 if bracket[0] == "(" else -1
        if call and not depth:
            return code[: call.start()] + _without_calls_of(name, code[call.start() + bracket.end() :])
    return code
