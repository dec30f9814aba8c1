"""What the record shows that makes a step's fault as likely to be the program's. No party is then named."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.actions import gave_nothing, said_by_name
from agentlog.analysis.checks import breaches, fidelity, inventions
from agentlog.analysis.checks.loops import got_somewhere
from agentlog.analysis.checks.obedience import lacked_input
from agentlog.analysis.checks.stalls import promises_more
from agentlog.analysis.conversations import Conversations
from agentlog.analysis.findings import Finding
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.judge import words
from agentlog.analysis.tool_doubts import (
    of_a_failed_tool,
    of_an_empty_result,
    of_an_outlier,
    result_of,
    tools_before,
)
from agentlog.journal.recording import Step
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import Prompt

_LEAST_BURST = 5
_CALLS_BACK = 2
_FILLED_WITH_NONE = re.compile(r":\s*None\s*$|\A[^\n]*:\s*None\n")
_STANDING_ORDER = (
    r"(?i)\b(?:(?:every|each) (?:turn|step|reply|response|message)|never (?:reply|answer|respond))"
)
_MOVES = {"scroll", "swipe", "next", "advance"}
_OF_THE_REQUEST = re.compile(r"(?i)request too large|must alternate")
_OUT_OF_TURNS = re.compile(
    r"MUST give your absolute best final answer|Based on the above, please provide an answer to the following"
    r"|\bYou(?: have|'ve) (?:reached|hit|used up|exceeded) (?:the|your) "
    r"max[\w ]{0,24} (?:turn|step|iteration)s"
)
"""As CrewAI, smolagents and many a hand-written loop say it."""


def with_doubt(finding: Finding, case: Investigation) -> Finding:
    check = _CHECKS.get(finding.kind)
    doubts = check(finding, case) if check and finding.fault != "undetermined" else iter(())
    return finding.doubted(next(doubts, None))


def _of_an_unknown_request(finding: Finding) -> Iterator[str]:
    call = finding.step
    if call.tag == "llm" and call.session.info.imported and not exchanges.new_input(call):
        yield "the trace does not have what it was asked"


def _of_a_loop(loop: Finding, case: Investigation) -> Iterator[str]:
    yield from _of_an_unknown_request(loop)
    talks, last = case.conversations, loop.others[-1]
    turns = [last, *islice(talks.history(last), 1)] if last in talks else []
    if any(map(promises_more, talks.tools_of(loop.step))) and (
        case.symptom is None or got_somewhere(loop, talks)
    ):
        yield "it was waiting for a job or a page"
    for tool in filter(gave_nothing, talks.tools_of(loop.step)):
        yield f"{tool.name} had given it nothing"
    for tool in (one for one in talks.tools_of(loop.step) if not _MOVES.isdisjoint(words(one.name))):
        yield f"{tool.name} is meant to be repeated, and may not have moved on"
    if not turns or (prompt := talks.prompt(last)).continues:
        return
    if prompt.tool_results and not prompt.tool_calls:
        yield "its requests had the results without the conversation"
    # With no message for a result, its words may be in the request only because the question had them.
    is_told = prompt.tool_results or len(_said_by_the_user(last, talks)) > 1 or loop.step not in talks
    known = "" if is_told else _all_words(talks.prompt(loop.step))
    for tool in talks.tools_of(loop.step):
        # In a cycle, the last request may be the one that follows this tool's call.
        sent = (_all_words(talks.prompt(turn)) for turn in turns)
        if tool.result and not all(fidelity.is_all_within(tool.result, text, known) for text in sent):
            yield f"its requests did not hold all that {tool.name} had returned"
        if any(
            tool.name in line and re.search(_STANDING_ORDER, line)
            for line in re.split(r"[.!?]\s|\n", prompt.system)
        ):
            yield f"the system prompt asks for {tool.name} each time"
    said = _said_by_the_user(last, talks)
    if said and prompt.messages[-1].text == said[0] and len(said) > 1:
        yield "the program sent the user's message again after each result"


def _all_words(prompt: Prompt) -> str:
    return " ".join(wording(one.parts) for one in prompt.messages)


def _said_by_the_user(call: Step, talks: Conversations) -> list[str]:
    return [one.text for one in talks.prompt(call).messages if one.role == "user" and one.text]


def _of_an_unknown_tool(finding: Finding, case: Investigation) -> Iterator[str]:
    call, talks = finding.step, case.conversations
    handoffs = (one for one in talks.tools_before(call) if one.fields.get("kind") == "handoff")
    for handoff in (one for one in handoffs if one.name in exchanges.offered_tools(call)):
        yield f"{handoff.name} had run at step {handoff.number}, and the same agent was asked again"
    if "_" in finding.subject and finding.subject in re.findall(
        r"\w+", " ".join(_said_by_the_user(call, talks))
    ):
        yield "the user's message names it"
    given = talks.prompt(call).tool_calls if call in talks and not talks.before(call) else []
    if any(one.name == finding.subject for one in given):
        yield "the history that it was given has a call of it"
    advice = re.compile(rf"(?i)\b(?:call|use|try|run|see)\b.{{0,12}}\b{re.escape(finding.subject)}\b")
    for tool in tools_before(call, case) if "_" in finding.subject else ():
        if tool.status == "ok" and tool.name != finding.subject and advice.search(str(result_of(tool))):
            yield f"a result of {tool.name} names it"


def _of_arguments(finding: Finding, case: Investigation) -> Iterator[str]:
    call = finding.step
    if finding.breach:
        yield from breaches.who_supplied(finding.breach, call, case.conversations, tools_before(call, case))
    if finding.breach and finding.breach.value is None:
        yield from _of_missing_input(finding, case)


def _of_missing_input(finding: Finding, case: Investigation) -> Iterator[str]:
    """The program fetched nothing for this prompt, or filled it with None."""
    call, talks = finding.step, case.conversations
    if call not in talks:
        return
    earlier = (
        one for one in reversed(case.steps) if one.started < call.started and one.tag in ("tool", "llm")
    )
    for tool in [one for one in islice(earlier, _CALLS_BACK) if one.tag == "tool"][:1]:
        if gave_nothing(tool) and said_by_name(tool.name) == "reads":
            yield f"{tool.name} had given nothing at step {tool.number}"
    if _FILLED_WITH_NONE.search("\n".join([talks.prompt(call).system, *exchanges.new_input(call)])):
        yield "its prompt has None in place of a text"


def _of_an_unusable_reply(finding: Finding, case: Investigation) -> Iterator[str]:
    yield from _of_an_unknown_request(finding)
    yield from _of_missing_input(finding, case)
    call, talks = finding.step, case.conversations
    if finding.kind == "reply_unlike" and ": None in " in finding.text:
        yield "its input may lack that"
    if finding.kind == "reply_unlike" and call.tag == "llm" and _was_asked_otherwise(call, talks):
        yield "it may have answered what it was asked"
    if exchanges.has_history(call) and _OUT_OF_TURNS.search("\n".join(exchanges.new_input(call))):
        yield "the agent's turns had run out, and it was made to answer"
    if call not in talks or "output_type" in (own := talks.prompt(call)).settings:
        return
    for other in talks.just_before(call):
        theirs = talks.prompt(other)
        if "output_type" in theirs.settings and own.system and theirs.system == own.system:
            yield f"its request lacks the output format that step {other.number} set"


def _was_asked_otherwise(call: Step, talks: Conversations) -> bool:
    """It says that its input is missing, or its request alone has other orders, an empty slot or no JSON."""
    if lacked_input(exchanges.answer_text(call)[:300]):
        return True
    calls = [*talks.just_before(call), call] if call in talks else [call]
    if len(calls) > 2 and _has_another_prompt(call, calls[:-1], talks):
        return True
    *others, own = (b"json" in (one.request_body() or b"json").lower() for one in calls)
    return any(others) and not own


def _has_another_prompt(call: Step, others: list[Step], talks: Conversations) -> bool:
    systems, said = {talks.prompt(one).system for one in others}, _said_by_the_user(call, talks)[-1:]
    theirs = [text for one in others for text in _said_by_the_user(one, talks)[-1:]]
    is_only_the_template = all(text.startswith(own) and text != own for own in said for text in theirs)
    return (len(systems) == 1 and talks.prompt(call).system not in systems) or (
        bool(theirs) and is_only_the_template
    )


def _of_an_unusable_value(finding: Finding, case: Investigation) -> Iterator[str]:
    yield from _of_an_unusable_reply(finding, case)
    yield from of_an_empty_result(finding, case)


def _of_a_failed_call(finding: Finding, case: Investigation) -> Iterator[str]:
    call = finding.step
    if call.failure and _OF_THE_REQUEST.search(call.failure.error.message):
        yield "the error is about the request"
    if call.answer and call.end and call.answer.attempts[-1:] == [429]:
        sent = (
            one for one in case.jobs.model_calls if one.name == call.name and one.started < call.end.ended
        )
        if (at_once := sum(not one.end or one.end.ended > call.started for one in sent)) >= _LEAST_BURST:
            yield f"the program sent {at_once} requests at once"


def _of_an_invented_id(finding: Finding, case: Investigation) -> Iterator[str]:
    # A tool's earlier results may have served other questions.
    for tool in {one.name: one for one in [*tools_before(finding.step, case)][::-1]}.values():
        if withheld := inventions.withheld_id(finding, str(result_of(tool))):
            yield f"{tool.name} gave {withheld} at step {tool.number}, which the request lacked"


def _of_an_empty_reply(finding: Finding, case: Investigation) -> Iterator[str]:
    if stops := case.conversations.prompt(finding.step).settings.get("stop_sequences"):
        yield f"the request's stop sequences {stops!r:.60} may have ended it"


_CHECKS: dict[str, Callable[[Finding, Investigation], Iterator[str]]] = {
    "loop": _of_a_loop,
    "unknown_tool": _of_an_unknown_tool,
    "bad_arguments": _of_arguments,
    "invented_id": _of_an_invented_id,
    "reply_empty": _of_an_empty_reply,
    "value_rejected": _of_an_unusable_value,
    "odd_size": of_an_outlier,
    "odd_type": of_an_empty_result,
    "odd_empty": of_an_empty_result,
    "odd_shape": of_an_empty_result,
    "reply_unlike": _of_an_unusable_reply,
    "call_failed": _of_a_failed_call,
    "tool_failed": of_a_failed_tool,
}
