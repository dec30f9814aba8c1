"""Compares two recorded sessions from Python, whether or not this process is being recorded."""

from __future__ import annotations

import itertools
import sys
import warnings
from collections.abc import Iterator
from typing import cast

from agentlog import settings
from agentlog.capture import lifecycle
from agentlog.capture.state import recorder
from agentlog.journal import lookup, reader
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording
from agentlog.journal.records import Closed
from agentlog.originals import os, time_ns
from agentlog.result_types import Decision, Validation
from agentlog.views.comparison.validation import validate


def validate_refactoring(baseline: str, new: str) -> Validation:
    """Decide whether a change is safe, from a session recorded before it and one recorded after it.

    It works whether agentlog is on or off.

    Args:
        baseline: The session from before the change: an id, an agent's or task's name, or `latest~1`.
        new: The session from after the change.

    Raises:
        LookupError: If either session does not exist.

    Example:
        for version in ("before", "after"):
            with agentlog.session(version):
                agentlog.tool(sorted)([3, 1, 2])

        result = agentlog.validate_refactoring("before", "after")
        assert result["safe_to_merge"], result["blocking_issues"]
    """
    return cast(Validation, validate(_load(baseline), _load(new)))


def quick_validate(baseline: str | None = None, new: str | None = None) -> Decision:
    """Return only the decision of `validate_refactoring`, by default for the last two sessions.

    Those are the last two that this process started, or else the last two runs. If there are not two, it
    warns and returns REVIEW.

    Args:
        baseline: The session from before the change. The default is the one before `new`.
        new: The session from after the change. The default is the newest.

    Raises:
        LookupError: If a session that you name does not exist.

    Example:
        for version in ("before", "after"):
            with agentlog.session(version):
                agentlog.tool(sorted)([3, 1, 2])

        assert agentlog.quick_validate() == "SAFE"
    """
    newer = _load(new) if new is not None else None
    older = _load(baseline) if baseline is not None else None
    recent = _recent()
    if newer is None:
        newer = next((one for one in recent if not (older and _id(one) == _id(older))), None)
    if older is None and newer is not None:
        older = next((one for one in recent if one.session.info.started < newer.session.info.started), None)
    if older is None or newer is None:
        store = settings.current().store
        warnings.warn(
            f"agentlog: too little evidence: {store} holds no two sessions to compare", stacklevel=2
        )
        return "REVIEW"
    decision: Decision = validate(older, newer)["decision"]
    return decision


def _load(name: str) -> Recording:
    word, tilde, back = str(name).strip().lower().partition("~")
    try:
        if word == lookup.LATEST and (back.isdecimal() or not back):
            found = next(itertools.islice(_runs(), int(back or bool(tilde)), None), None)
            if found is None:
                raise JournalError(f'no session "{name}" in {settings.current().store}')
            return found
        return _closed_if_own(lookup.load(settings.current().store, str(name)))
    except JournalError as error:
        raise LookupError(str(error)) from None


def _recent() -> Iterator[Recording]:
    """Newest first: this process's own turns; else whole runs; else the turns of the only run."""
    own = _own_recording()
    turns = _turns(own) if own else []
    if len(turns) < 2:
        runs = (run for run in _runs() if run.session.info.fork is None)
        newest = list(itertools.islice(runs, 2))
        turns = _turns(newest[0]) if len(newest) == 1 else []
        if len(turns) < 2:
            yield from itertools.chain(newest, runs)
            return
    yield from map(_load, reversed(turns))


def _runs() -> Iterator[Recording]:
    for back in itertools.count():
        try:
            run = lookup.load(settings.current().store, f"{lookup.LATEST}~{back}")
        except JournalError:
            return
        # Any other empty run stays, since passing over it would give a verdict on the wrong pair.
        is_asking = _is_own(run) or run.session.info.command[1:] == sys.orig_argv[1:]
        if run.steps or not is_asking:
            yield _closed_if_own(run)


def _turns(run: Recording) -> list[str]:
    """Oldest first, at the outermost level that has several. Turns that were never ended nest instead."""
    used = {step.session.info.id for step in run.steps}
    for log in reversed(run.sessions.values()):
        if log.info.id in used and log.info.parent:
            used.add(log.info.parent)
    turns = [log.info for log in run.sessions.values() if log.info.agent is not None and log.info.id in used]
    chain: list[str] = []
    parent = _id(run)
    while len(level := [info.id for info in turns if info.parent == parent and info.id not in chain]) == 1:
        chain.append(parent := level[0])
    return level or chain


def _own_recording() -> Recording | None:
    if recorder.state.journal is None:
        return None
    try:
        return reader.read(recorder.state.journal.launch, lifecycle.own_session().info.id)
    except JournalError:
        return None  # Nothing has been written yet.


def _closed_if_own(run: Recording) -> Recording:
    """A session of the asking process is judged on what it has done so far."""
    if _is_own(run) and run.session.closed is None:
        run.session.closed = Closed(at=time_ns())
    return run


def _is_own(run: Recording) -> bool:
    return run.session.alive and run.session.info.pid == os.getpid()


def _id(run: Recording) -> str:
    return run.session.info.id
