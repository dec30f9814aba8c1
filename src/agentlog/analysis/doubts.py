"""What the record shows that makes a step's fault as likely to be the program's. No party is then named."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.actions import data_of, gave_nothing, said_by_name
from agentlog.analysis.checks import breaches, call_checks, fidelity, inventions, odd_arguments
from agentlog.analysis.checks.loops import got_somewhere
from agentlog.analysis.checks.obedience import lacked_input
from agentlog.analysis.checks.stalls import promises_more
from agentlog.analysis.conversations import Conversations
from agentlog.analysis.errors import OF_THE_WRONG_TYPE, is_own_check
from agentlog.analysis.findings import Finding
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.judge import words
from agentlog.analysis.origins.source_flow import last_name
from agentlog.analysis.recovery import next_call_that_worked
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import Prompt
from agentlog.wire.loose import mapping

NEWEST_STEPS = 1_000
_LEAST_BURST = 5
_CALLS_BACK = 2
_A_NAME = re.compile(r"[\w-]+(?: [\w-]+){0,2}")
_FILLED_WITH_NONE = re.compile(r":\s*None\s*$|\A[^\n]*:\s*None\n")
_STANDING_ORDER = (
    r"(?i)\b(?:(?:every|each) (?:turn|step|reply|response|message)|never (?:reply|answer|respond))"
)
_MOVES = {"scroll", "swipe", "next", "advance"}
_DONE_ALREADY = re.compile(r"(?i)unique constraint|duplicate|already")
_CLOSED = re.compile(
    r"(?i)closed (?:database|file|cursor)|after shutdown"
    r"|(?:client|loop|session|pool) (?:is|has been) closed"
)
_OF_SHARED_STATE = re.compile(r"no such (?:table|column)|is locked|No such file")
_OF_THE_REQUEST = re.compile(r"(?i)request too large|must alternate")
_OUT_OF_TURNS = re.compile(
    r"MUST give your absolute best final answer|Based on the above, please provide an answer to the following"
    r"|\bYou(?: have|'ve) (?:reached|hit|used up|exceeded) (?:the|your) "
    r"max[\w ]{0,24} (?:turn|step|iteration)s"
)
"""As CrewAI, smolagents and many a hand-written loop say it."""
_A_VETO = re.compile("Block|Reject|Denied|Violation|Guard|NotAllowed|Flagged|Skip")
_OF_A_PAGE = re.compile(r"page(?:_n\w*)?|offset")
_NOT_GIVEN = re.compile(r"Field required|missing \d+ required")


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
    for tool in _tools_before(call, case) if "_" in finding.subject else ():
        if tool.status == "ok" and tool.name != finding.subject and advice.search(str(_gave(tool))):
            yield f"a result of {tool.name} names it"


def _of_arguments(finding: Finding, case: Investigation) -> Iterator[str]:
    call = finding.step
    if finding.breach:
        yield from breaches.who_supplied(finding.breach, call, case.conversations, _tools_before(call, case))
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
    yield from _of_an_empty_result(finding, case)


def _of_an_empty_result(finding: Finding, case: Investigation) -> Iterator[str]:
    """A lookup may be right to find nothing for what the program gave it."""
    tool = finding.step
    if tool.tag != "tool" or not tool.result or data_of(tool.result) not in (None, [], {}):
        return
    calls = case.jobs.by_name[tool.name]
    for name, value in tool.args.items():
        if type(value.data) is str and value.data.strip().lower() == name.lower():
            yield f"its {name} was the name of that column"
        elif _OF_A_PAGE.fullmatch(name) and len(calls) > 1 and tool is calls[-1] and tool.result.data == []:
            yield "it may have been asked for a page past the last"
        for other in (one for one in case.trail.causes if one.started < tool.started):
            yield from _of_a_mistaken_field(name, value.data, other)
        yield from _of_a_cut_reply(name, value.data, case.jobs.model_calls, tool)
    found = [one for one in calls[-NEWEST_STEPS:] if _gave(one) not in (None, [], {})]
    for name in odd_arguments.of_another_form(tool, found):
        yield f"its {name} had another form than in the calls that found something"


def _of_an_outlier(finding: Finding, case: Investigation) -> Iterator[str]:
    for name in odd_arguments.far_from_the_rest(
        finding.step, case.jobs.by_name[finding.step.name][-NEWEST_STEPS:]
    ):
        yield f"its {name} was as far from those of the other calls"


def _of_a_cut_reply(name: str, given: object, model_calls: list[Step], tool: Step) -> Iterator[str]:
    """The model's last answer was one name or id, and the tool got a piece of it."""
    last = next((one for one in reversed(model_calls) if one.started < tool.started), None)
    said = exchanges.reply_text(last).strip() if last else ""
    if last and type(given) is str and given and given in said != given and _A_NAME.fullmatch(said):
        yield f"its {name} was only a part of the reply at step {last.number}"


def _of_a_mistaken_field(name: str, given: object, source: Step) -> Iterator[str]:
    """The argument is one field of a record, and another field has its name."""
    record = mapping(_gave(source))
    held = next((key for key, item in record.items() if given and item == given), None)
    is_no_id = held and name.endswith("_id") and not held.lower().endswith("id") and name != f"{held}_id"
    meant = "id" if is_no_id and name not in record else name
    if held and record.get(meant, given) != given:
        yield f"its {name} was the `{held}` of step {source.number}, which also gave `{meant}`"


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
    for tool in {one.name: one for one in [*_tools_before(finding.step, case)][::-1]}.values():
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
    fatal = case.incident if case.incident and case.incident.ended_run else None
    if fatal and tool in fatal.crossed and (later := _worked_later(tool, case)):
        went_on = fatal.step.tag == "error" and fatal.step.started < later.started
        how = "" if went_on else ", and the program raised the old error"
        yield f"the same call then worked at step {later.number}{how}"
    if case.was_survived and is_own_check(error) and _A_VETO.search(error.type):
        yield "it may be meant to, since the program caught that and went on"
    if not asker and (other := next_call_that_worked(tool, case.jobs)):
        yield f"{other.name} then worked in its place at step {other.number}"
    if not asker and call_checks.refused_its_argument(tool):
        yield "its caller chose that argument"
    if not asker:
        yield from _of_the_callers_arguments(tool, error, case)
    if _CLOSED.search(error.message):
        yield "other code may have closed that"
    if asker and _OF_SHARED_STATE.search(error.message):
        asked = (one for one in _tools_before(tool, case) if "asked_by" in one.fields)
        others = (one for one in asked if one.name != tool.name)
        if action := next(filter(case.actions.took_effect, others), None):
            yield f"{action.name} may have changed that at step {action.number}"
    if asker and error.type in OF_THE_WRONG_TYPE and not call_checks.got_what_was_asked(tool, asker):
        yield f"its arguments are not those that the model wrote at step {asker.number}"
    if call_checks.was_given_the_wrong_type(tool):
        yield "its caller chose the type of that argument"
    is_shared = call_checks.OF_A_SHARED_RESOURCE.search(error.message) and "Connection" not in error.type
    if is_shared and any(one.tag in ("tool", "llm") and one is not tool for one in case.steps):
        yield "other code may hold that, or have left it so"
    if error.type == "NotImplementedError" and error.frames and not any(one.own for one in error.frames[:2]):
        yield "a library would not call it that way"
    if asker and is_own_check(error):
        ran = {last_name(one) for one in (tool, *_tools_before(tool, case))}
        for name in sorted((exchanges.offered_tools(asker) - ran) & set(re.findall(r"\w+", error.message))):
            yield f"the model had not called {name}"
    if asker and not error.frames and _NOT_GIVEN.search(error.message):
        yield "the model left that out, or was not told of it"


def _of_the_callers_arguments(tool: Step, error: Error, case: Investigation) -> Iterator[str]:
    for given, variable in odd_arguments.swapped(tool, error):
        yield f"its caller passed the variable `{variable}` as {given}"
    for name in odd_arguments.out_of_range(tool, error):
        yield f"its {name} was an index past the end"
    worked = [one for one in case.jobs.by_name[tool.name][-NEWEST_STEPS:] if one.status == "ok"]
    for name in odd_arguments.newly_empty(tool, worked) if not call_checks.met_an_outage(tool) else ():
        yield f"its {name} was empty, and was not in the calls that worked"


def _worked_later(tool: Step, case: Investigation) -> Step | None:
    """In the same thread or task, so before the error ended that, or in a notebook's later cell."""
    later = (one for one in case.jobs.by_name[tool.name] if tool.started < one.started)
    same = (one for one in later if (one.args, one.status, one.lane) == (tool.args, "ok", tool.lane))
    return next(same, None)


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
    "value_rejected": _of_an_unusable_value,
    "odd_size": _of_an_outlier,
    "odd_type": _of_an_empty_result,
    "odd_empty": _of_an_empty_result,
    "odd_shape": _of_an_empty_result,
    "reply_unlike": _of_an_unusable_reply,
    "call_failed": _of_a_failed_call,
    "tool_failed": _of_a_failed_tool,
}
