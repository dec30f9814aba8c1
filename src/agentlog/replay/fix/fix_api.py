"""`fix_this_crash`. It is not in `agentlog.api`, because that layer may not import replay."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from agentlog import settings
from agentlog.analysis.failures import incidents
from agentlog.capture import switch
from agentlog.capture.crashes import frames
from agentlog.journal import reader, segments, store
from agentlog.replay.fix.fixer import Fix, fix_error, fix_session


def fix_this_crash(verify: bool = False) -> tuple[str, str]:
    """Propose a patch for the exception being handled, or else for the latest recorded crash.

    It changes none of your files. To save the diff for a source file in any encoding, write
    `patch.encode(errors="surrogateescape")`.

    Args:
        verify: Test the patch by replaying the run in a temporary copy of the project.

    Returns:
        A unified diff and the evidence for it. The diff is "" if there is no sound fix, and the evidence then
        says why.

    Example:
        try:
            print({"total": 12}["Total"])
        except KeyError:
            patch, explanation = agentlog.fix_this_crash()
    """
    error = sys.exception()
    try:
        fix = _fix(error if isinstance(error, Exception) else None, verify)
    except (reader.JournalError, OSError) as problem:
        fix = Fix(lines=[f"No patch: {problem}"])
    return fix.code, fix.explanation


def _fix(error: Exception | None, verify: bool) -> Fix:
    failure_id = None
    if error is not None and switch.on:
        from agentlog.capture.crashes import error_steps, failure_capture

        error_steps.report(error, "logged")
        failure_id = failure_capture.captured(error, span_started=0).failure.id
    own = _own_launch()
    steps = reader.read(own).steps if own else []
    failed = {step.failure.id for step in steps if step.failure}
    if error is not None and failure_id not in failed:
        return fix_error(frames.describe_error(error), None, None, (os.getcwd(),) * 2, verify=verify)
    if launch := own if failed else _latest_crash():
        return fix_session(launch, verify=verify, failure_id=failure_id)
    return Fix(lines=[f"No patch: there is no crash in {settings.current().store}."])


def _own_launch() -> Path | None:
    if not switch.on:
        return None
    from agentlog.capture.state import recorder

    journal = recorder.state.journal
    return journal.launch if journal and reader.root_of(journal.launch) else None


def _latest_crash() -> Path | None:
    for launch in store.launches(settings.current().store):
        info = reader.root_of(launch) if segments.with_failures(launch) else None
        if info and not info.replay_of and incidents(reader.read(launch)):
            return launch
    return None
