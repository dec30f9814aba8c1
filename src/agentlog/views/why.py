"""The verdict on a session, as data and as text."""

from __future__ import annotations

from agentlog.analysis.blame import Blame, blame
from agentlog.analysis.exchanges import reply, reply_text
from agentlog.analysis.failures import Incident, leading_frame
from agentlog.analysis.findings import Finding
from agentlog.analysis.suspects import error_text
from agentlog.journal.recording import Recording, Step
from agentlog.short_text import clip, compact
from agentlog.terminal import one_line
from agentlog.views.context.step_lines import reference
from agentlog.views.detail import short_value, step_label
from agentlog.views.listing import Row
from agentlog.wire import wording

MAX_OTHERS = 5
_ROOM = 100

_LINKS = {
    "near": "This is the likely cause, though no value on the failing line was traced to it.",
    "alone": "The record does not tie the two together.",
}


def why(recording: Recording) -> Row:
    """`step` is the first that went wrong, or None where the record shows none."""
    found = blame(recording)
    cause, symptom = found.cause, found.symptom
    row: Row = {"session": recording.session.info.id, "fault": "undetermined", "step": None}
    if cause:
        row |= _finding(cause, recording)
    else:
        row |= {"kind": None, "reason": _no_cause(found, recording)}
    row |= {"link": found.link, "package": found.package}
    row["symptom"] = _symptom(symptom, recording) if symptom else None
    row["evidence"] = [
        {**reference(step, recording.session), "tag": step.tag, "name": step.name, "text": text}
        for step, text in _evidence(found)
    ]
    row["also"] = [_finding(finding, recording) for finding in found.others[:MAX_OTHERS]]
    row["notes"] = [
        note
        for note, applies in (
            (f"{len(found.others) - MAX_OTHERS} more findings were left out.", found.others[MAX_OTHERS:]),
            (
                f"The first {found.unchecked} requests were checked only on the failure's trail.",
                found.unchecked,
            ),
            ("Only part of the run is in the record.", recording.is_partial),
            ("Only shapes were recorded, so no content was compared.", recording.session.info.shapes_only),
            ("The session is still running.", recording.session.alive and not recording.session.closed),
        )
        if applies
    ]
    return row


def why_text(verdict: Row) -> str:
    fault = verdict["fault"] + (f' (package "{verdict["package"]}")' if verdict["package"] else "")
    first = f"step {_label(verdict)} ({verdict['name']}): " if verdict["step"] is not None else ""
    lines = [f"Fault: {fault}", f"Cause: {first}{verdict['reason']}"]
    if symptom := verdict["symptom"]:
        at = f" at {symptom['at']}" if symptom["at"] else ""
        lines.append(f"Symptom: step {step_label(symptom)}: {symptom['error']}{at}")
    if symptom and verdict["link"] in _LINKS:
        lines.append(_LINKS[verdict["link"]])
    if verdict["evidence"]:
        lines += ["", "Evidence:"]
        lines += [f"  step {step_label(one)} {one['name']}: {one['text']}" for one in verdict["evidence"]]
    if verdict["also"]:
        lines += ["", "Also found:"]
        lines += [f"  step {_label(one)} ({one['fault']}): {one['reason']}" for one in verdict["also"]]
    if verdict["notes"]:
        lines += ["", *verdict["notes"]]
    if verdict["step"] is not None:
        lines += ["", f"Next: agentlog show {verdict['session']} {_label(verdict)}"]
    elif verdict["symptom"]:
        lines += ["", f"Next: agentlog context {verdict['session']}"]
    return "\n".join(map(one_line, lines))


def _label(finding: Row) -> str:
    return step_label({"step": finding["step"], "session": finding.get("step_session")})


def _finding(finding: Finding, recording: Recording) -> Row:
    step = finding.step
    row: Row = {"fault": finding.fault, "step": step.number}
    if step.session is not recording.session:
        row["step_session"] = step.session.info.id
    return row | {"name": step.name, "kind": finding.kind, "reason": finding.text}


def _no_cause(found: Blame, recording: Recording) -> str:
    closed = recording.session.closed
    if found.origins:
        return "the steps that the failing values came from look sound, so start from the failing line"
    if found.symptom:
        return "no recorded step explains the failure, so start from the failing line"
    if closed and (closed.exit_code or closed.signal or closed.timeout):
        return "the run ended badly, but no recorded step went wrong"
    if found.others:
        return "nothing failed, and what stands out may be normal"
    return "no recorded step went wrong" if recording.steps else "the session has no steps"


def _symptom(incident: Incident, recording: Recording) -> Row:
    error = incident.failure.error
    frame = leading_frame(error)
    at = f"{frame.file}:{frame.line} {frame.function}" if frame else None
    return {**reference(incident.step, recording.session), "error": error_text(error), "at": at}


def _evidence(found: Blame) -> list[tuple[Step, str]]:
    cited = [found.cause.step, *found.cause.others] if found.cause else []
    said = {step: _did(step) for step in (*cited, *(origin.step for origin in found.origins))}
    for step, origin in {origin.step: origin for origin in reversed(found.origins)}.items():
        said[step] += f"; the failure's `{origin.var}` came from here (by {origin.by})"
    return sorted(said.items(), key=lambda pair: pair[0].started)


def _did(step: Step) -> str:
    """What the step was given and what came of it, in a phrase."""
    given = ", ".join(f"{name}={short_value(value)}" for name, value in step.args.items())
    start = f"given {clip(given, 2 * _ROOM)}, " if given else ""
    if step.failure and step.status == "error":
        return f"{start}raised {step.failure.error.type}"
    if step.answer and step.answer.tool_calls:
        said = reply(step)
        return "asked for " + clip(wording([*said.tool_calls]) if said else "tools", 2 * _ROOM)
    if step.answer:
        return f"replied {clip(compact(reply_text(step)), 2 * _ROOM)}"
    return start + (f"returned {short_value(step.result)}" if step.result else step.status)
