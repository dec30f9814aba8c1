"""The forks that led to a session, and what people noted on each."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, SessionLog

NOTE = "note"


def lineage(recording: Recording, load: Callable[[str], Recording]) -> list[dict[str, Any]]:
    """From the first ancestor to the session itself. One that has left the store is marked `missing`."""
    rows: dict[str, dict[str, Any]] = {}
    log = recording.session
    while True:
        rows[log.info.id] = {"id": log.info.id, **ancestry(log), "missing": False}
        parent = log.info.fork and log.info.fork.session
        if not parent or parent in rows:
            break
        try:
            log = load(parent).session
        except JournalError:
            rows[parent] = {"id": parent, "fork": None, "notes": [], "missing": True}
            break
    return list(reversed(rows.values()))


def ancestry(log: SessionLog) -> dict[str, Any]:
    """What the session forked, if anything, and its notes, the oldest first."""
    fork = log.info.fork
    added = [fact.value for fact in log.facts if fact.name == NOTE and type(fact.value) is dict]
    notes = [fork.notes if fork else "", *(str(note.get("text", "")) for note in added)]
    keys = ("session", "step", "span", "expected_output", "continued", "samples")
    return {"fork": fork and {key: getattr(fork, key) for key in keys}, "notes": list(filter(None, notes))}
