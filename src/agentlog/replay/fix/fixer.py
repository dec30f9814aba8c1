"""Chooses the crash, asks the rules and then the model, and writes the explanation."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import msgspec

from agentlog import settings
from agentlog.analysis.errors import failure_identity
from agentlog.analysis.failures import Incident
from agentlog.analysis.frame_values import FrameValues
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.statuses import failure_behind
from agentlog.analysis.symptoms import Symptom
from agentlog.capture.switch import REPLAY_VARIABLE
from agentlog.journal import reader, store
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Error
from agentlog.replay.fix import explanation
from agentlog.replay.fix.crash import Crash
from agentlog.replay.fix.rules import RULES
from agentlog.replay.fix.source import Changes, Declined, Project, applied, unified_diff
from agentlog.replay.placement import placement_of
from agentlog.terminal import one_line
from agentlog.values import redact_text
from agentlog.views.staleness import edited_since

CONTEXT_TOKENS = 4000

Folders = tuple[str, str]
"""The working directories of the run, and of the process that crashed."""


@dataclass(slots=True)
class Fix:
    code: str = ""
    lines: list[str] = field(default_factory=list)
    by: str | None = None
    """The rule's name, or "model"."""
    replay: str | None = None
    """How the trial of the patch went, if one was asked for."""

    @property
    def explanation(self) -> str:
        return "\n".join(one_line(redact_text(line)) for line in self.lines)


def fix_session(
    launch: Path,
    session_id: str | None = None,
    *,
    verify: bool = False,
    allow_effects: bool = False,
    failure_id: str | None = None,
    command: Sequence[str] = (),
) -> Fix:
    """For the session's most important failure, or for the one named."""
    recording = reader.read(launch, session_id)
    case = Investigation(recording)
    if (incident := _named(failure_id, case) or _leading(case)) is None:
        session = recording.session.info.id
        return Fix(
            lines=[f"No patch: {session} holds no crash. For a wrong answer, try: agentlog why {session}"]
        )
    # Only the first session of each process holds its working directory.
    sessions = reader.sessions_in(launch).values()
    process = incident.innermost.session.info.process
    folder = next((info.cwd for info in sessions if info.process == process and info.cwd), ".")
    run = recording if recording.session.info.root else reader.read_bounded(launch, store.root_id(launch))
    place = placement_of(run, launch=launch)
    root, folder = str(place.folder(place.home)), str(place.folder(folder))
    error, symptom = incident.failure.error, case.symptom
    fix = fix_error(
        error,
        recording,
        incident,
        (root, folder),
        verify=verify,
        allow_effects=allow_effects,
        command=command,
    )
    if fix.code and (edited := edited_since(incident, folder)):
        fix.lines.append(f"{edited} has been edited since the run, so this may be fixed. Run it again first.")
    if symptom and symptom.kind == "ending" and incident.was_handled and error.type != "SystemExit":
        fix.lines.insert(0, f"The program caught this failure. The run ended later: {symptom.text}")
    elif incident is case.incident and case.was_survived:
        fix.lines.insert(0, "The program caught this failure, and went on to its end.")
    return fix


def _named(failure_id: str | None, case: Investigation) -> Incident | None:
    crossed = [step for step in case.recording.steps if step.failure and step.failure.id == failure_id]
    if not (crossed and (meant := crossed[0].failure)):
        return None
    identity = failure_identity(meant.error)
    own = (one for one in case.all_failures if crossed[0] in one.crossed)
    alike = (one for one in case.all_failures if failure_identity(one.failure.error) == identity)
    return next(chain(own, alike), Incident(meant, crossed))


def _leading(case: Investigation) -> Incident | None:
    """The failure that `why` judges, or one before a bad ending. That of an agent's script is its result."""
    standing = (one for one in case.standing_failures if not one.is_a_result)
    lead = next(standing, None) if case.symptom else None
    return lead and (failure_behind(lead, case.all_failures) or lead)


def fix_error(
    error: Error,
    recording: Recording | None,
    incident: Incident | None,
    folders: Folders,
    *,
    verify: bool,
    allow_effects: bool = False,
    command: Sequence[str] = (),
) -> Fix:
    symptom = Symptom("exception", incident=incident)
    case = Investigation(recording, symptom) if recording and incident else None
    fix = Fix(lines=explanation.evidence(error, case))
    # A replayed program that asks for a fix must not start a replay, or call a model, in its turn.
    is_replayed = REPLAY_VARIABLE in os.environ
    try:
        crashes = _crashes(error, recording, incident, folders)
        try:
            changes, fix.by, reasons = _by_rules(crashes)
        except Declined as reason:
            if not settings.current().fix_model or is_replayed:
                raise
            fix.lines.append(f"No rule applies: {reason}.")
            changes, fix.by, reasons = _by_model(crashes[0], error, recording)
    except Declined as reason:
        fix.lines += [
            f"No patch: {str(reason).removesuffix('.')}.",
            *explanation.where_to_look(error, recording, case),
        ]
        return fix
    fix.code, root = unified_diff(changes), crashes[0].project.root
    fix.lines += reasons
    if verify and recording and incident and not is_replayed:
        from agentlog.replay.fix.verifier import try_patch

        trial = try_patch(changes, crashes[0].site, root, recording, incident, allow_effects, command)
        fix.replay = trial.result
        fix.lines.append(f"Replay: {trial.result}: {trial.detail}")
    elif verify:
        fix.replay = "cannot be replayed"
        fix.lines.append("Replay: cannot be replayed: there is no recording of this run")
    else:
        fix.lines.append("The patch compiles, and has not been run.")
    if root != Path.cwd().resolve():
        fix.lines.append(f"Apply it in {root}")
    return fix


def _crashes(
    error: Error, recording: Recording | None, incident: Incident | None, folders: Folders
) -> list[Crash]:
    steps: list[Step] = []
    root, folder = folders
    if recording and incident:
        if recording.session.info.shapes_only:
            raise Declined("only shapes were recorded")
        if not os.path.isdir(root):
            raise Declined(f"the program's folder {root} is not here")
        steps = [step for step in recording.steps if step.end and step.end.ended <= incident.failure.at]
    project, values = Project(Path(root)), FrameValues(error)
    distinct = {failure_identity(one): one for one in _underlying(error)}
    return [Crash(one, values, project, Path(folder), steps) for one in distinct.values()]


def _underlying(error: Error) -> list[Error]:
    """What has to be fixed: a group's members, and the cause of an error that only passes one on."""
    if any(member.frames or member.members for member in error.members):
        return [one for member in error.members for one in _underlying(member)]
    if error.cause and error.frames:
        is_passed_on = error.frames[0].code.startswith("raise") or not error.implicit_cause
        inner = _underlying(error.cause)
        if is_passed_on and all(any(frame.own for frame in one.frames) for one in inner):
            return inner
    return [error]


def _by_rules(crashes: list[Crash]) -> tuple[Changes, str, list[str]]:
    edits, reasons = [], []
    for crash in crashes:
        proposals = ((name, proposal) for name, rule in RULES.items() if (proposal := rule(crash)))
        try:
            name, proposal = next(proposals, ("", None))
        except (LookupError, TypeError, ValueError, RecursionError) as fault:
            raise Declined(f"the rules cannot read this record ({type(fault).__name__})") from fault
        if proposal is None:
            raise Declined(f"the record is not enough to fix this {crash.error.type}")
        edits += proposal.edits
        reasons.append(f"Fix ({name}): {proposal.reason}")
    return applied(edits), name, reasons


def _by_model(crash: Crash, error: Error, recording: Recording | None) -> tuple[Changes, str, list[str]]:
    from agentlog.replay.fix.model_patch import ask
    from agentlog.views.context.plan import render_context

    model = settings.current().fix_model
    lines = explanation.evidence(error, None)
    lines.append(
        render_context(recording, CONTEXT_TOKENS)
        if recording
        else msgspec.json.encode(error).decode()[: 4 * CONTEXT_TOKENS]
    )
    changes, reason = ask(model, crash, "\n".join(lines))
    return changes, "model", [f"Fix (written by {model}): {reason or 'it gave no reason'}"]
