"""The verdict on a session, as data and as text."""

from __future__ import annotations

from agentlog.analysis.actions import has_failed
from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.checks.call_checks import failed_call
from agentlog.analysis.checks.rejections import refusal_by
from agentlog.analysis.errors import core_error, error_text, is_on_purpose, leading_frame
from agentlog.analysis.exchanges import is_embedding, reply, reply_text
from agentlog.analysis.failures import Incident
from agentlog.analysis.findings import Finding
from agentlog.analysis.groups import NOT_RUN
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.leads.weighing import Lead
from agentlog.analysis.symptoms import Symptom, bad_ending
from agentlog.analysis.tasks.last_results import has_passed_since
from agentlog.analysis.value_trail import ValueTrail
from agentlog.analysis.verdict import MAX_OTHERS, Verdict, verdict_on
from agentlog.analysis.wrapping import is_from_a_guardrail, validator_behind
from agentlog.journal import suites
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Error
from agentlog.short_text import clip, clip_middle, compact, counted
from agentlog.terminal import one_line
from agentlog.views.brevity import brief_value
from agentlog.views.context.function_lines import function_line
from agentlog.views.context.step_lines import reference
from agentlog.views.detail import step_label
from agentlog.views.listing import Row
from agentlog.views.staleness import age, changes_since
from agentlog.views.tool_records import brief_contents
from agentlog.views.value_story import how_known, origin_and_uses, what_it_did
from agentlog.views.value_text import VALUE_ROOM, in_words, short_value
from agentlog.wire.content_blocks import wording

MAX_FUNCTIONS = 3
MAX_ON_THE_WAY = 8
_ROOM = 200

_OTHERS = ("behind", "before")
_LINKS = {
    "near": "This is the likely cause, though no value on the failing line was traced to it.",
    "alone": "The record does not tie the two together.",
}


def why(recording: Recording, symptom: Symptom | None = None, *, about: str | None = None) -> Row:
    """`step` is the first that went wrong, or None where the record does not tell it from the others.

    Asked `about` a wrong value, it is the step that the value first came from.
    """
    case = Investigation(recording, symptom, about=about)
    trail = case.value_trail
    found = _verdict_on_value(trail) if trail else verdict_on(case)
    row: Row = {"session": recording.session.info.id, "fault": "undetermined", "step": None}
    row |= _finding(found.cause, case) if found.cause else {"kind": None, "reason": _no_cause(found, case)}
    row |= {"link": found.link, "package": found.package, "symptom": _symptom(case)}
    if other := found.behind and found.behind.incident:
        row["before" if found.is_only_earlier else "behind"] = _failure(other, case)
    row["leads"] = [_cited(lead.step, _reasons(lead, found, case), case) for lead in found.leads]
    evidence = _value_evidence(trail, case) if trail else _evidence(found, case)
    if found.behind:
        traced = {one.step: evidence[one.step] for one in case.trail.origins}
        evidence |= _evidence(found, found.behind) | traced
    in_order = sorted(evidence, key=lambda step: (step.started, step.number))
    row["evidence"] = [_cited(step, evidence[step], case) for step in in_order]
    row["also"] = [_finding(finding, case) for finding in found.others[:MAX_OTHERS]]
    if suspects := case.suspects[:MAX_FUNCTIONS]:
        lines = (function_line(suspect, _ROOM // 8) for suspect in suspects)
        row["functions"] = [{key: line[key] for key in ("fn", "at", "by")} for line in lines]
    unlisted = len(trail.ranked) - MAX_ON_THE_WAY if trail else 0
    since, (changed, edited) = age(recording), changes_since(case.incident)
    tasks = case.grouping.tasks if case.grouping else []
    failed = sum(task.passed is False for task in tasks)
    notes = (
        (f"{failed} of {len(tasks)} failed; agentlog failures {row['session']} groups them.", failed > 1),
        (f"{len(found.others) - MAX_OTHERS} more findings were left out.", found.others[MAX_OTHERS:]),
        (f"The first {found.unchecked} requests were checked only on the failure's trail.", found.unchecked),
        (f"{unlisted} more steps hold the value; agentlog search finds them.", unlisted > 0),
        ("The program caught this failure, and went on to its end.", case.was_survived),
        ("If a result is wrong, --about VALUE shows where it came from.", found.unproven),
        ("This ended only its own thread, task or process, and the run went on.", _was_outlived(case)),
        (f"The run went on, and was {bad_ending(recording.session)}.", _was_stopped_later(case)),
        ("No test was recorded: run pytest with --agentlog.", suites.failed_unrecorded(recording)),
        ("Only part of the run is in the record.", recording.is_partial),
        ("Only shapes were recorded, so no content was compared.", recording.session.info.shapes_only),
        ("The session is still running.", recording.session.alive and not recording.session.closed),
        (f"This was recorded {since}.", since),
        ("This test passed when it last ran.", has_passed_since(recording)),
        (f"The failing line, {changed}, has changed since.", changed),
        (f"{edited} was saved after this run, so this may be fixed.", edited),
    )
    row["notes"] = [note for note, applies in notes if applies]
    return row


def why_text(verdict: Row) -> str:
    fault = verdict["fault"] + (f' (package "{verdict["package"]}")' if verdict["package"] else "")
    first = f"step {_label(verdict)} ({verdict['name']}): " if verdict["step"] is not None else ""
    lines = [f"Fault: {fault}", f"Cause: {first}{verdict['reason']}"]
    if symptom := verdict["symptom"]:
        lines.append(f"Symptom: {_failure_text(symptom)}")
    lines += [f"{key.title()} it: {_failure_text(verdict[key])}" for key in _OTHERS if key in verdict]
    if step_is_apart := symptom and symptom["step"] is not None and _LINKS.get(verdict["link"]):
        lines.append(
            step_is_apart
            if symptom["at"]
            else step_is_apart.replace("value on the failing line", "wrong value")
        )
    for key, heading in (("leads", "Leads, the likeliest first:"), ("evidence", "Evidence:")):
        if verdict[key]:
            lines += ["", heading]
            lines += [f"  step {step_label(one)} {one['name']}: {one['text']}" for one in verdict[key]]
    if verdict.get("functions"):
        lines += ["", "Functions to look at, the likeliest first:"]
        lines += [f"  {one['at']} {one['fn']}: {one['by']}" for one in verdict["functions"]]
    if verdict["also"]:
        lines += ["", "Also found:"]
        lines += [f"  step {_label(one)} ({one['fault']}): {one['reason']}" for one in verdict["also"]]
    if verdict["notes"]:
        lines += ["", *verdict["notes"]]
    if verdict["step"] is not None:
        lines += [
            "",
            f"Next: agentlog show {verdict.get('step_session', verdict['session'])} {verdict['step']}",
        ]
    elif verdict["symptom"]:
        lines += ["", f"Next: agentlog context {verdict['session']}"]
    return "\n".join(map(one_line, lines))


def _failure_text(failure: Row) -> str:
    step = f"step {step_label(failure)}: " if failure.get("step") is not None else ""
    within = f", which wraps {_failure_text(failure['wraps'])}" if "wraps" in failure else ""
    return f"{step}{failure['error']}" + (f" at {failure['at']}" if failure["at"] else "") + within


def _was_outlived(case: Investigation) -> bool:
    """It ended a thread, a task or a child process."""
    incident, log = case.incident, case.recording.session
    ended_a_part = (
        incident and not incident.ended_run and incident.how in ("in a thread", "in a task", "uncaught")
    )
    return bool(ended_a_part and log.closed and not bad_ending(log))


def _was_stopped_later(case: Investigation) -> bool:
    return bool(case.incident and not case.incident.ended_run and case.recording.session.was_stopped)


def _verdict_on_value(trail: ValueTrail) -> Verdict:
    """To have been the first to hold a value is no proof of fault, so it names no party."""
    return Verdict(Finding(trail.first.step, "value_origin", origin_and_uses(trail)), "trail")


def _value_evidence(trail: ValueTrail, case: Investigation) -> dict[Step, str]:
    said = {step: f"{_did(step, case)}, before the model wrote the value" for step in trail.given}
    return said | {each.step: what_it_did(each) for each in trail.ranked[:MAX_ON_THE_WAY]}


def _cited(step: Step, text: str, case: Investigation) -> Row:
    return {**reference(step, case.recording.session), "tag": step.tag, "name": step.name, "text": text}


def _reasons(lead: Lead, found: Verdict, case: Investigation) -> str:
    if own := next((one for one in found.unproven if one.step is lead.step), None):
        return _reason(own, case)
    if found.behind and found.is_only_earlier and lead.step in found.behind.trail.causes:
        return "it is upstream of the earlier failure"
    if found.left and found.left.step is lead.step:
        return f"its code changes `{found.left.var}`"
    if not lead.is_tied or (lead.step in case.trail.sources and _has_only_other_locals(case)):
        is_at_hand = any(origin.step is lead.step for origin in case.trail.origins)
        tie = "it gave another of the locals" if is_at_hand else "no value was traced from it to the failure"
        return tie if lead.is_tied else "; ".join([*lead.reasons, tie])
    return "; ".join(lead.reasons) or "it is upstream of the failure"


def _has_only_other_locals(case: Investigation) -> bool:
    """The failing expression did not read them. A `raise` may have any local for its reason."""
    trail, frames = case.trail, case.incident.root_error.frames if case.incident else []
    if not (trail.is_a_guess and frames and frames[0].own) or trail.raised_in or trail.run:
        return False
    beside = frames[0].values | (
        {} if case.incident and is_on_purpose(case.incident.root_error) else frames[0].locals
    )
    return {one.step for one in trail.origins if one.var in beside}.issuperset(trail.sources)


def _label(finding: Row) -> str:
    return step_label({"step": finding["step"], "session": finding.get("step_session")})


def _finding(finding: Finding, case: Investigation) -> Row:
    step = finding.step
    row: Row = {"fault": finding.fault, "step": step.number}
    if step.session is not case.recording.session:
        row["step_session"] = step.session.info.id
    return row | {"name": step.name, "kind": finding.kind, "reason": _reason(finding, case)}


def _reason(finding: Finding, case: Investigation) -> str:
    """The context puts a finding's text beside its step. Here it needs a subject."""
    step, text = finding.step, finding.text
    if finding.kind == "reply_cut":
        limit = case.conversations.prompt(step).settings.get("max_tokens")
        spent = step.answer and step.answer.usage and step.answer.usage.reasoning
        allowed = f"; the request allowed {limit}" + (f", and reasoning took {spent}" if spent else "")
        return f"its {text.replace('reply', 'reply was', 1)}" + (allowed if limit else "")
    if step.tag == "llm":
        return f"it {text}" if finding.is_loop else text
    text += f"; {NOT_RUN}" if case.jobs.did_not_run(step) else ""
    if finding.is_loop:
        return f"{step.name} got {text}"
    return f"{step.name} gave an odd result: {text}" if finding.kind.startswith("odd_") else text


def _no_cause(found: Verdict, case: Investigation) -> str:
    if found.unproven:
        return "cannot tell: the run went on after a failure, and the record does not show that it did harm"
    if case.symptom is None:
        if found.logged or any(
            one.how == "logged" and one.step.tag == "error" and len(one.crossed) == 1
            for one in case.standing_failures
        ):
            return "the run went on after an error was logged, and the record does not show that it did harm"
        if any(has_failed(one.step) for one in found.others):
            return "the run went on after a call failed, and the record does not show that it did harm"
        if found.others:
            return "nothing failed, and what stands out may be normal"
        return "no recorded step went wrong" if case.steps else "the session has no steps"
    if case.symptom.kind == "ending" and not case.trail.has_a_tied_source:
        return "the run ended badly, and the record does not tie that to a step"
    if case.symptom.kind == "outcome":
        has_peers = case.peers and any(task.passed for task in case.peers.tasks)
        return "cannot tell: " + (
            "nothing sets this task apart from those that passed" if has_peers else "no step is plainly wrong"
        )
    if found.is_only_earlier and not (case.trail.causes or case.trail.run):
        return "cannot tell: a thread or task had died before this, and its work may be what is missing"
    if found.behind and not found.is_only_earlier:
        return "the error only follows from another, so start from the failure behind it"
    if case.trail.cut_off:
        return f"cannot tell: a process died, which cut off {counted(len(case.trail.cut_off), 'step')} below"
    if case.trail.run and case.incident and is_a_limit(case.incident.root_error):
        if any(one.is_loop and one.step in case.trail.run for one in found.others):
            return "cannot tell: the agent repeated itself until its turns ran out"
        return "cannot tell: the agent ran out of turns without repeating a call, so the limit may be too low"
    if (tool := case.trail.raised_in) and (left := found.left):
        return f"cannot tell: {tool.name} failed on `{left.var}`, which {left.step.name} may have changed"
    if tool and (failed := failed_call(tool, case.origins.asker(tool))).others:
        return f"cannot tell: {failed.text}"
    is_a_tools = tool is not None and tool.tag == "tool"
    if case.incident and not is_a_tools and (check := validator_behind(case.incident.failure.error)):
        return f"cannot tell: {refusal_by(check)}"
    if case.incident and is_from_a_guardrail(case.incident.root_error):
        return "cannot tell: the program's guardrail said no, and the record does not show if it was right to"
    if case.trail.causes and _has_only_other_locals(case):
        return "cannot tell: the steps below gave other locals, so start from the failing line"
    if case.trail.causes:
        return "cannot tell: the failing values passed through the steps below, and none is plainly the cause"
    if any({"wrong", "caught"}.intersection(lead.signs) for lead in found.leads):
        return "cannot tell: a step below went wrong, but no value was traced from it to the failure"
    has_a_line = case.incident and leading_frame(core_error(case.incident.failure.error))
    return f"no value was traced to a step, so start from the failing {'line' if has_a_line else 'span'}"


def _symptom(case: Investigation) -> Row | None:
    if case.incident is None:
        step = case.symptom and case.symptom.step
        place = reference(step, case.recording.session) if step else {"step": None}
        return {**place, "error": case.symptom.text, "at": None} if case.symptom else None
    return _failure(case.incident, case)


def _failure(incident: Incident, case: Investigation) -> Row:
    error, root = core_error(incident.failure.error), incident.root_error
    said = clip_middle(incident.bare_status or "", 2 * _ROOM) or error_text(error)
    row = {**reference(incident.step, case.recording.session), "error": said, "at": _place(error)}
    return row | ({"wraps": {"error": error_text(root), "at": _place(root)}} if incident.is_wrapped else {})


def _place(error: Error) -> str | None:
    frame = leading_frame(error)
    return f"{frame.file}:{frame.line} {frame.function}" if frame else None


def _evidence(found: Verdict, case: Investigation) -> dict[Step, str]:
    trail = case.trail
    origins = sorted(trail.origins, key=lambda origin: not origin.is_central)
    frame = leading_frame(case.incident.root_error) if case.incident else None
    cited = [found.cause.step, *found.cause.others] if found.cause else [one.step for one in found.leads]
    if found.cause and found.cause.kind == "loop":
        cited += case.conversations.tools_of(found.cause.step)
    on_the_way = [step for step in trail.causes if step.tag != "error"][:MAX_ON_THE_WAY]
    said = {step: _did(step, case) for step in (*cited, *(origin.step for origin in origins), *on_the_way)}
    said |= {step: f"after the failure, {_did(step, case)}" for step in case.aftermath if step not in said}
    said |= dict.fromkeys(case.last_words, "it was logged just before the failure")
    said |= dict.fromkeys(found.logged, "it was logged as an error, without its exception")
    for step, origin in {origin.step: origin for origin in reversed(origins)}.items():
        owner = f"{origin.frames[0].function}'s " if origin.is_outside(frame) else ""
        value = "the text that the program failed on" if origin.is_unnamed else f"{owner}`{origin.var}`"
        tie = f"{value} came from here ({how_known(origin)})"
        said[step] += f"; its code changes {value}" if origin.by == "changed" else f"; {tie}"
    return said


def _did(step: Step, case: Investigation) -> str:
    """What the step was given and what came of it, in a phrase."""
    given = ", ".join(f"{name}={short_value(value)}" for name, value in step.args.items())
    start = f"given {clip(given, _ROOM)}, " if given else ""
    if step.failure and step.status == "error":
        said = f"replied {clip(compact(text), _ROOM)}, and " if (text := reply_text(step)) else ""
        return f"{start}{said}raised {step.failure.error.type}"
    if step.answer and step.answer.tool_calls:
        asked = reply(step)
        return "asked for " + clip(wording([*asked.tool_calls]) if asked else "tools", _ROOM)
    if step.answer and is_embedding(step):
        return f"returned {clip(compact(step.answer.out), _ROOM)}"
    if step.answer and (step.status == "ok" or step.answer.is_left or reply_text(step)):
        return f"replied {clip(compact(reply_text(step)), _ROOM)}"
    gave = "the model was told" if step.fields.get("inferred") else "returned"
    if step.result is None:
        return start + step.status
    usual = brief_value(step.result, VALUE_ROOM)
    return f"{start}{gave} {in_words(brief_contents(step, usual, case.envelopes, VALUE_ROOM) or usual)}"
