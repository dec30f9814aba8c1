"""Calls that go round: the same one, or the same few in turn, with the same outcome each time."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from agentlog.analysis import exchanges
from agentlog.analysis.envelopes import steady_result
from agentlog.analysis.findings import Finding
from agentlog.analysis.retries import is_a_credential
from agentlog.journal.lazy_values import stored_args
from agentlog.journal.recording import Step
from agentlog.wire.content_blocks import wording_of

if TYPE_CHECKING:
    from agentlog.analysis.conversations import Conversations

LEAST_ROUNDS = {1: 4, 2: 3, 3: 3, 4: 3}
"""By the number of calls in a round."""
_LONGEST_ROUND = max(LEAST_ROUNDS)
NEWEST_FOR_CYCLES = 2_000
NEWEST_COMPARED = 30
_MOST_LINES = 200
_WORD = re.compile(r"\w+(?:[:.-]\w+)*")
_REDACTED = re.compile(r"'(\w+)': '<redacted:")
_NO_ID = re.compile(r"\D+|\d{1,6}(?:\.\d+)?")
_COUNTER = re.compile(
    r"(?i)\b(?:step|turn|iteration|round|attempt)s?\W{0,3}\d+|\b\d+(?= (?:step|turn|iteration)s)"
)


def of_tool(calls: list[Step]) -> Iterator[Finding]:
    for loop in _loops(calls, stored_args(calls), _has_another_result, "odd_loop", "the same call"):
        # Without its arguments' values, a call cannot be known to be the same.
        if all(value.kept == "exact" for value in loop.step.args.values()):
            yield loop


def of_tool_requests(calls: list[Step]) -> Iterator[Finding]:
    asked = [
        [(call.get("name"), call.get("args")) for call in step.answer.tool_calls] if step.answer else []
        for step in calls
    ]
    for loop in _loops(calls, asked, _is_another_task, "loop", "asked for the same tool call"):
        last = loop.others[-1]
        if not all(map(is_a_credential, _REDACTED.findall(str(last.answer and last.answer.tool_calls)))):
            continue  # What it asked about may have differed.
        if exchanges.forced_choice(last) and not any(map(exchanges.is_final, exchanges.offered_tools(last))):
            yield replace(loop, text=f"{loop.text}; tool_choice forced a tool call", party="undetermined")
        else:
            yield loop


def of_replies(calls: list[Step]) -> Iterator[Finding]:
    said = [step.request and step.answer and (step.answer.out or {}).get("v") for step in calls]
    return _loops(calls, said, _has_other_input, "odd_loop", "gave the same reply to the same message")


def got_somewhere(loop: Finding, talks: Conversations) -> bool:
    """A tool's last result is not its first, as when a job is done or a queue is worked through."""
    if loop.kind != "loop" or (last := loop.others[-1]) not in talks or loop.step not in talks:
        return False
    opening = [loop.step, *islice(talks.later_turns(loop.step), _LONGEST_ROUND - 1)]
    after = list(islice(talks.later_turns(last), _LONGEST_ROUND))
    closing = [*islice(talks.history(last), _LONGEST_ROUND - 1), last, *after]
    tools = {tool for turn in (*opening, *closing) for tool in talks.tools_of(turn)}
    calls: dict[str, list[Step]] = {}
    for tool in sorted(tools, key=lambda tool: tool.started):
        calls.setdefault(tool.name, []).append(tool)
    differ = _has_another_result if any(map(exchanges.is_an_answer, after)) else _says_otherwise
    return any(differ(each[0], each[-1]) for each in calls.values())


def _says_otherwise(earlier: Step, later: Step) -> bool:
    """In words or amounts. Ids and times change in a loop that is stuck too."""
    texts = (str(steady_result(tool)) for tool in (earlier, later))
    old, new = ([word for word in _WORD.findall(text) if _NO_ID.fullmatch(word)] for text in texts)
    return old != new


def _has_another_result(earlier: Step, later: Step) -> bool:
    return earlier.result != later.result


def _has_other_input(earlier: Step, later: Step) -> bool:
    return exchanges.new_input(earlier) != exchanges.new_input(later)


def _is_another_task(earlier: Step, later: Step) -> bool:
    """A batch may get one label for many texts. A loop keeps its question, or tells of its earlier calls."""
    old, new = exchanges.prompt(earlier), exchanges.prompt(later)
    if not (old and new and earlier.answer) or new.continues:
        return False
    asked = earlier.answer.tool_calls[0]
    if any((call.id, call.name) == (asked.get("id") or "", asked.get("name")) for call in new.tool_calls):
        return False
    before, since = (_COUNTER.sub("", wording_of(each.messages)) for each in (old, new))
    questions = [[one for one in each.messages if one.role == "user" and one.text] for each in (old, new)]
    lines = _COUNTER.sub("", wording_of(questions[0][-1:])).splitlines()[-_MOST_LINES:]
    is_lost = bool(questions[1]) and any(line not in since for line in lines)
    return is_lost and since.count(str(asked.get("name"))) <= before.count(str(asked.get("name")))


def _are_apart(earlier: Step, later: Step) -> bool:
    """Many users may ask the same."""
    info = later.session.info
    is_another = info.is_request or info.is_test or info.task != earlier.session.info.task
    return earlier.session is not later.session and is_another


def _loops(
    calls: list[Step], keys: Sequence[object], differ: Callable[[Step, Step], bool], kind: str, what: str
) -> Iterator[Finding]:
    """The longest of the shortest period. `keys` repeat throughout; near the end, none may `differ`."""
    for period, rounds in LEAST_ROUNDS.items():
        if period > 1:
            calls, keys = calls[-NEWEST_FOR_CYCLES:], keys[-NEWEST_FOR_CYCLES:]
        is_repeat = bytes(map(operator.eq, keys, keys[period:]))
        runs = re.finditer(b"\x01{%d,}" % (period * (rounds - 1)), is_repeat)
        spans = [run.span() for run in runs if all(keys[run.start() : run.start() + period])]
        if not spans:
            continue
        first, last = max(reversed(spans), key=lambda span: span[1] - span[0])
        loop = calls[first : last + period]
        # A poll's first answers differ from the one that it is stuck on.
        newest = range(len(loop) - period - 1, -1, -1)[:NEWEST_COMPARED]
        pairs = ((at, loop[at], loop[at + period]) for at in newest)
        changed = next((at for at, *two in pairs if _are_apart(*two) or differ(*two)), -1)
        loop = loop[changed + 1 :]
        if len(loop) >= period * rounds:
            how = "in a row" if period == 1 else f"in a cycle of {period} calls"
            text = f"{what} {len(loop) // period} times {how}, to step {loop[-1].number}"
            yield from (Finding(step, kind, text, (loop[-1],), count=len(loop)) for step in loop[:period])
            return
