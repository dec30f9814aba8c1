"""The forks that led to a session, and what people noted on each."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, SessionLog

NOTE, REMOVED_NOTE = "note", "removed note"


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
    notes = [fork.notes if fork else ""]
    facts = [fact for fact in log.facts if fact.name in (NOTE, REMOVED_NOTE) and type(fact.value) is dict]
    for fact in sorted(facts, key=lambda fact: fact.value.get("at", 0)):
        text = str(fact.value.get("text", ""))
        if fact.name == NOTE:
            notes.append(text)
        elif text in notes:
            notes.remove(text)
    keys = ("session", "step", "span", "expected_output", "continued", "samples")
    return {"fork": fork and {key: getattr(fork, key) for key in keys}, "notes": list(filter(None, notes))}
