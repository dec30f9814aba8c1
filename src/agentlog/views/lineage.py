"""The forks that led to a session, and what people noted on each."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, SessionLog

NOTE, REMOVED_NOTE = "note", "removed note"
EXPECTATION = "expectation"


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
    keys = ("session", "step", "span", "continued", "samples")
    origin = fork and {key: getattr(fork, key) for key in keys} | {"expected_output": expectation(log)}
    return {"fork": origin, "notes": list(filter(None, notes))}


def expectation(log: SessionLog) -> str | None:
    """A fork's: the one that was set last, or else the one that it was made with."""
    given = [fact.value for fact in log.facts if fact.name == EXPECTATION and type(fact.value) is dict]
    if given:
        return str(max(given, key=lambda each: each.get("at", 0)).get("text", "")) or None
    return log.info.fork.expected_output if log.info.fork else None
