"""What the record shows that makes a step's fault as likely to be the program's. No party is then named."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from agentlog.analysis.actions import data_of
from agentlog.analysis.checks import call_checks, fidelity, inventions
from agentlog.analysis.failures import OF_THE_WRONG_TYPE
from agentlog.analysis.findings import Finding
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.sightings import leaves
from agentlog.journal.recording import Step
from agentlog.wire.content_blocks import wording

NEWEST_STEPS = 1_000
_MOST_LEAVES = 300
_STANDING_ORDER = (
    r"(?i)\b(?:(?:every|each) (?:turn|step|reply|response|message)|never (?:reply|answer|respond))"
)
_BREACH = re.compile(r"schema: (?:(?:[\w.]+\.)?(\w+): )?('[^']+'|None) is not (one of|of type)")
_BEYOND_A_LIMIT = re.compile(r": (?:(-?[\d.]+) is (?:greater|less)|'([^']+)' (?:does not match|is too))")
_DONE_ALREADY = re.compile(r"(?i)unique constraint|duplicate|already")
_CLOSED = re.compile(
    r"(?i)closed (?:database|file|cursor)|after shutdown"
    r"|(?:client|loop|session|pool) (?:is|has been) closed"
)
_NOT_GIVEN = re.compile(r"Field required|missing \d+ required")


def with_doubt(finding: Finding, case: Investigation) -> Finding:
    check = _CHECKS.get(finding.kind)
    doubt = next(check(finding, case), None) if check and finding.fault != "undetermined" else None
    return replace(finding, text=f"{finding.text}; {doubt}", party="undetermined") if doubt else finding


def _of_a_loop(loop: Finding, case: Investigation) -> Iterator[str]:
    talks, last = case.conversations, loop.others[-1]
    turns = [last, *islice(talks.history(last), 1)] if last in talks else []
    if not turns or (prompt := talks.prompt(last)).continues:
        return
    for tool in talks.tools_of(loop.step):
        # In a cycle, the last request may be the one that follows this tool's call.
        sent = (" ".join(wording(one.parts) for one in talks.prompt(turn).messages) for turn in turns)
        if tool.result and not all(fidelity.is_all_within(tool.result, text) for text in sent):
            yield f"its requests did not hold all that {tool.name} had returned"
        if any(
            tool.name in line and re.search(_STANDING_ORDER, line)
            for line in re.split(r"[.!?]\s|\n", prompt.system)
        ):
            yield f"the system prompt asks for {tool.name} each time"
    said = [one.text for one in prompt.messages if one.role == "user" and one.text]
    if said and prompt.messages[-1].text == said[0] and len(said) > 1:
        yield "the program sent the user's message again after each result"


def _of_an_unknown_tool(finding: Finding, case: Investigation) -> Iterator[str]:
    talks, call = case.conversations, finding.step
    offered = {tool.name for tool in talks.prompt(call).tools}
    for name in (
        one.name for one in talks.reply(call).tool_calls if one.name not in offered and "_" in one.name
    ):
        told = (tool for tool in _tools_before(call, case) if tool.status == "ok" and tool.name != name)
        yield from (
            f"a result of {tool.name} names it"
            for tool in told
            if re.search(rf"(?i)\b(?:call|use|try|run|see)\b.{{0,12}}\b{re.escape(name)}\b", str(_gave(tool)))
        )


def _of_arguments(finding: Finding, case: Investigation) -> Iterator[str]:
    """The schema may be what is wrong, if the model only passed on a value."""
    if limited := _BEYOND_A_LIMIT.search(finding.text):
        asked = (one.text for one in case.conversations.prompt(finding.step).messages if one.role == "user")
        copied = rf"(?<![\w.]){re.escape(limited[1] or limited[2])}(?!\w|\.\d)"
        if re.search(copied, next(asked, "")):
            yield "the prompt has that value, so the limit may be wrong"
    if (breach := _BREACH.search(finding.text)) is None:
        return
    key, value, is_a_choice = breach[1], breach[2], breach[3] == "one of"
    for tool in _tools_before(finding.step, case):
        held = islice(leaves(_gave(tool)), _MOST_LEAVES)
        if any(repr(leaf) == value and _is_under(path, key, is_a_choice) for path, leaf in held):
            yield f"{tool.name} gave that value at step {tool.number}"
    if is_a_choice and re.search(
        rf"""["'`]{re.escape(value[1:-1])}["'`]""", case.conversations.prompt(finding.step).system
    ):
        yield "the system prompt names that value"


def _is_under(path: tuple[object, ...], key: str, is_a_choice: bool) -> bool:
    """Under the argument's name, or in a list of the choices."""
    return path[-1:] == (key,) or (is_a_choice and bool(path) and type(path[-1]) is int)


def _of_an_invented_id(finding: Finding, case: Investigation) -> Iterator[str]:
    for tool in _tools_before(finding.step, case):
        if withheld := inventions.withheld_id(finding, str(_gave(tool))):
            yield f"{tool.name} gave {withheld} at step {tool.number}, which the request lacked"


def _of_an_empty_reply(finding: Finding, case: Investigation) -> Iterator[str]:
    if stops := case.conversations.prompt(finding.step).settings.get("stop_sequences"):
        yield f"the request's stop sequences {stops!r:.60} may have ended it"


def _of_a_failed_tool(finding: Finding, case: Investigation) -> Iterator[str]:
    tool, asker = finding.step, case.origins.asker(finding.step)
    if tool.failure is None:
        return
    error = tool.failure.error
    same = (
        one
        for one in _tools_before(tool, case)
        if (one.name, one.args, one.status) == (tool.name, tool.args, "ok")
    )
    if _DONE_ALREADY.search(error.message) and (first := next(same, None)):
        yield f"the same call had worked at step {first.number}"
    if _CLOSED.search(error.message) and any(one.name != tool.name for one in _tools_before(tool, case)):
        yield "other code may have closed that"
    if asker and error.type in OF_THE_WRONG_TYPE and not call_checks.got_what_was_asked(tool, asker):
        yield f"its arguments are not those that the model wrote at step {asker.number}"
    if asker and not error.frames and _NOT_GIVEN.search(error.message):
        yield "the model left that out, or was not told of it"


def _gave(tool: Step) -> object:
    return tool.result and data_of(tool.result)


def _tools_before(step: Step, case: Investigation) -> Iterator[Step]:
    """Those that returned, the newest first."""
    earlier = (one for one in reversed(case.steps) if one.started < step.started)
    return (one for one in islice(earlier, NEWEST_STEPS) if one.tag == "tool" and one.result)


_CHECKS: dict[str, Callable[[Finding, Investigation], Iterator[str]]] = {
    "loop": _of_a_loop,
    "unknown_tool": _of_an_unknown_tool,
    "bad_arguments": _of_arguments,
    "invented_id": _of_an_invented_id,
    "reply_empty": _of_an_empty_reply,
    "tool_failed": _of_a_failed_tool,
}
