"""Judges what `agentlog why` says: against a case's faulty step, and against the context."""

from __future__ import annotations

import re
from typing import Any

from agentlog.journal.recording import Recording
from benchmarks.evidence.cases import Case
from benchmarks.evidence.links import is_one_of, steps_by_key

GRADES = RIGHT, CANNOT_TELL, WRONG = "right step", "cannot tell", "wrong step"

Row = dict[str, Any]
StepKey = tuple[str, int]

_CLAIMED_ORIGIN = re.compile(r"`([^`]+)` came from")


def grade(verdict: Row, recording: Recording, case: Case) -> str:
    """Only the step that is named as the cause counts. One that is merely listed does not."""
    named = _cause(verdict)
    if named is None:
        return CANNOT_TELL if case.faulty_steps else RIGHT
    return RIGHT if is_one_of(steps_by_key(recording)[named], case.faulty_steps) else WRONG


def place_of_right_lead(verdict: Row, recording: Recording, case: Case) -> int | None:
    """From 1. A verdict that names a cause has no leads."""
    steps = steps_by_key(recording)
    leads = (steps[_key(lead, verdict["session"])] for lead in verdict["leads"])
    return next((place for place, step in enumerate(leads, 1) if is_one_of(step, case.faulty_steps)), None)


def disagreements(verdict: Row, lines: list[Row]) -> list[str]:
    """Where the verdict and the lines of the same session's context cannot both be true."""
    home = verdict["session"]
    errors = [line for line in lines if line["tag"] == "error" and "step" in line]
    retried = {_key(line, home) for line in lines if line.get("retried") == "ok"}
    symptom = _key(verdict["symptom"], home) if (verdict["symptom"] or {}).get("step") is not None else None

    found = [
        f"retry: the context says that step {key[1]} was retried, and `why` takes it for the {role}"
        for role, key in (("cause", _cause(verdict)), ("symptom", symptom))
        if key in retried
    ]
    leading = _key(errors[0], home) if errors else None
    if symptom and symptom != leading:
        found.append(f"ending: `why` starts from step {symptom[1]}, and the context from another")
    elif verdict["symptom"] is None and leading and leading not in retried and _was_fatal(errors[0]):
        found.append(f"ending: the context starts from step {leading[1]}, and `why` sees no failure")
    elif symptom:
        found += _origin_disagreements(verdict, errors[0])
    return found


def _was_fatal(error: Row) -> bool:
    """A failed call has its `success` or `status`, and an exception that the program outlived its `how`."""
    return not error.keys() & {"how", "tool", "model", "success", "status"}


def _origin_disagreements(verdict: Row, error: Row) -> list[str]:
    home = verdict["session"]
    cited = {_key(item, home) for item in verdict["evidence"]} | {_cause(verdict)}
    linked: dict[str, set[StepKey]] = {}
    for link in error.get("origin", []):
        linked.setdefault(link["var"], set()).add(_key(link, home))
    found = [
        f"origin: the context traces `{variable}` to a step that `why` does not cite"
        for variable, steps in linked.items()
        if not steps & cited
    ]
    return found + [
        f"origin: `why` traces `{variable}` to step {item['step']}, and the context to another"
        for item in verdict["evidence"]
        for variable in _CLAIMED_ORIGIN.findall(item["text"])
        if variable in linked and _key(item, home) not in linked[variable]
    ]


def _cause(verdict: Row) -> StepKey | None:
    if verdict["step"] is None:
        return None
    return verdict.get("step_session", verdict["session"]), verdict["step"]


def _key(reference: Row, home: str) -> StepKey:
    return reference.get("session", home), reference["step"]
