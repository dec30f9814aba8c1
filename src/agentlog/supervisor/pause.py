"""Pauses a running program before its model calls, and resumes it, from any process."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from agentlog.journal import holds, liveness, reader, store
from agentlog.journal.holds import Held


class PauseError(reader.JournalError):
    """The run cannot be paused, stepped or resumed; the message says why."""


@dataclass(frozen=True, slots=True)
class State:
    session: str
    """The run's root."""
    running: bool
    paused: bool = False
    held: tuple[Held, ...] = ()
    """The longest wait first."""
    passes: int = 0
    """Calls that `step` has released before they were made."""
    waits_for: tuple[str, ...] = ()
    """The forks that its held calls are sending. Such a call goes on only when its fork ends."""

    def as_json(self) -> dict[str, object]:
        return {
            "session": self.session,
            "running": self.running,
            "paused": self.paused,
            "held": [{"session": one.session, "step": one.step, "span_id": one.span} for one in self.held],
            "passes": self.passes,
            **({"waits_for": list(self.waits_for)} if self.waits_for else {}),
        }


def state(launch: Path) -> State:
    """Reads names and locks only, so asking never wakes the program."""
    session = store.root_id(launch)
    if not _is_running(launch):
        return State(session, running=False)
    forks = tuple(holds.lent_to(launch))
    try:
        passes = (launch / store.PAUSED_FILE).stat().st_size
    except FileNotFoundError:
        return State(session, running=True, waits_for=forks)
    return State(
        session, running=True, paused=True, held=tuple(holds.held_in(launch)), passes=passes, waits_for=forks
    )


def pause(launch: Path) -> State:
    """Each process of the run pauses before its next model call."""
    _require_live(launch)
    with holds.locked_pause(launch, create=True):
        return state(launch)


def resume(launch: Path) -> State:
    _require_live(launch)
    with holds.locked_pause(launch):
        for held in holds.held_in(launch):
            holds.release(launch / held.name)
        (launch / store.PAUSED_FILE).unlink(missing_ok=True)
    return state(launch)


def step(launch: Path) -> State:
    """Releases the call that has waited longest, or else the next one that is made. The run stays paused."""
    _require_live(launch)
    with holds.locked_pause(launch, create=True) as mark:
        assert mark is not None
        if not any(holds.release(launch / held.name) for held in holds.held_in(launch)):
            holds.add_passes(mark, 1)
        return state(launch)


def newest_running(folder: Path) -> Path:
    """Of the store in `folder`."""
    for launch in store.launches(folder):
        if _is_running(launch) and not _why_never_held(launch):
            return launch
    raise PauseError("no traced program is running (agentlog sessions lists the runs that have ended)")


def _require_live(launch: Path) -> None:
    if reason := _why_never_held(launch) if _is_running(launch) else "has ended":
        raise PauseError(f"{store.root_id(launch)} {reason}, so it has no model call to pause")


def _why_never_held(launch: Path) -> str | None:
    info = reader.root_of(launch)
    return "is a replay" if info and info.replay_of else "is a fork" if info and info.fork else None


def _is_running(launch: Path) -> bool:
    return any(map(liveness.is_held, launch.glob("*.lock")))
