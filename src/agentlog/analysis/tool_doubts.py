"""What the record shows that makes a tool's fault as likely to be its caller's, or other code's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.analysis.actions import data_of
from agentlog.analysis.checks import call_checks, odd_arguments
from agentlog.analysis.errors import OF_THE_WRONG_TYPE, is_own_check
from agentlog.analysis.findings import Finding
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.source_flow import last_name
from agentlog.analysis.recovery import next_call_that_worked
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.wire.loose import mapping

NEWEST_STEPS = 1_000
_A_NAME = re.compile(r"[\w-]+(?: [\w-]+){0,2}")
_DONE_ALREADY = re.compile(r"(?i)unique constraint|duplicate|already")
_CLOSED = re.compile(
    r"(?i)closed (?:database|file|cursor)|after shutdown"
    r"|(?:client|loop|session|pool) (?:is|has been) closed"
)
_OF_SHARED_STATE = re.compile(r"no such (?:table|column)|is locked|No such file")
_A_VETO = re.compile("Block|Reject|Denied|Violation|Guard|NotAllowed|Flagged|Skip")
_OF_A_PAGE = re.compile(r"page(?:_n\w*)?|offset")
_NOT_GIVEN = re.compile(r"Field required|missing \d+ required")


def of_an_empty_result(finding: Finding, case: Investigation) -> Iterator[str]:
    """A lookup may be right to find nothing for what the program gave it."""
    tool = finding.step
    if tool.tag != "tool" or not tool.result or data_of(tool.result) not in (None, [], {}):
        return
    calls = _calls_of(tool, case)
    last_reply = next((one for one in reversed(case.jobs.model_calls) if one.started < tool.started), None)
    for name, value in tool.args.items():
        if type(value.data) is str and value.data.strip().lower() == name.lower():
            yield f"its {name} was the name of that column"
        elif _OF_A_PAGE.fullmatch(name) and len(calls) > 1 and tool is calls[-1] and tool.result.data == []:
            yield "it may have been asked for a page past the last"
        for other in (one for one in case.trail.causes if one.started < tool.started):
            yield from _of_a_mistaken_field(name, value.data, other)
        yield from _of_a_cut_reply(name, value.data, last_reply)
    found = [one for one in calls if result_of(one) not in (None, [], {})]
    for name in odd_arguments.of_another_form(tool, found):
        yield f"its {name} had another form than in the calls that found something"


def of_an_outlier(finding: Finding, case: Investigation) -> Iterator[str]:
    for name in odd_arguments.far_from_the_rest(finding.step, _calls_of(finding.step, case)):
        yield f"its {name} was as far from those of the other calls"


def _of_a_cut_reply(name: str, given: object, last: Step | None) -> Iterator[str]:
    """The model's last answer was one name or id, and the tool got a piece of it."""
    said = exchanges.reply_text(last).strip() if last else ""
    if last and type(given) is str and given and given in said != given and _A_NAME.fullmatch(said):
        yield f"its {name} was only a part of the reply at step {last.number}"


def _of_a_mistaken_field(name: str, given: object, source: Step) -> Iterator[str]:
    """The argument is one field of a record, and another field has its name."""
    record = mapping(result_of(source))
    held = next((key for key, item in record.items() if given and item == given), None)
    is_no_id = held and name.endswith("_id") and not held.lower().endswith("id") and name != f"{held}_id"
    meant = "id" if is_no_id and name not in record else name
    if held and record.get(meant, given) != given:
        yield f"its {name} was the `{held}` of step {source.number}, which also gave `{meant}`"


def of_a_failed_tool(finding: Finding, case: Investigation) -> Iterator[str]:
    tool, asker = finding.step, case.origins.asker(finding.step)
    if tool.failure is None:
        return
    error = tool.failure.error
    same = (
        one
        for one in tools_before(tool, case)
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
        asked = (one for one in tools_before(tool, case) if "asked_by" in one.fields)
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
        ran = {last_name(one) for one in (tool, *tools_before(tool, case))}
        for name in sorted((exchanges.offered_tools(asker) - ran) & set(re.findall(r"\w+", error.message))):
            yield f"the model had not called {name}"
    if asker and not error.frames and _NOT_GIVEN.search(error.message):
        yield "the model left that out, or was not told of it"


def _of_the_callers_arguments(tool: Step, error: Error, case: Investigation) -> Iterator[str]:
    for given, variable in odd_arguments.swapped(tool, error):
        yield f"its caller passed the variable `{variable}` as {given}"
    for name in odd_arguments.out_of_range(tool, error):
        yield f"its {name} was an index past the end"
    worked = [one for one in _calls_of(tool, case) if one.status == "ok"]
    for name in odd_arguments.newly_empty(tool, worked) if not call_checks.met_an_outage(tool) else ():
        yield f"its {name} was empty, and was not in the calls that worked"


def _worked_later(tool: Step, case: Investigation) -> Step | None:
    """In the same thread or task, so before the error ended that, or in a notebook's later cell."""
    later = (one for one in case.jobs.by_name[tool.name] if tool.started < one.started)
    same = (one for one in later if (one.args, one.status, one.lane) == (tool.args, "ok", tool.lane))
    return next(same, None)


def _calls_of(tool: Step, case: Investigation) -> list[Step]:
    """The newest. There are none if the tool ran only in another request or session."""
    return case.jobs.by_name.get(tool.name, [])[-NEWEST_STEPS:]


def result_of(tool: Step) -> object:
    return tool.result and data_of(tool.result)


def tools_before(step: Step, case: Investigation) -> Iterator[Step]:
    """Those that returned, the newest first."""
    earlier = (one for one in reversed(case.steps) if one.started < step.started)
    return (one for one in islice(earlier, NEWEST_STEPS) if one.tag == "tool" and one.result)
