"""A task's outcome: a step, whose span has the GenAI conventions' evaluation attributes, and a record."""

from __future__ import annotations

import math
from typing import Any

from agentlog import attributes as names
from agentlog import faults
from agentlog.capture import steps
from agentlog.capture.state import recorder
from agentlog.capture.texts import json_text
from agentlog.journal.results import FAIL, OUTCOME, PASS, verdict_in
from agentlog.journal.suites import FAILED_IN
from agentlog.values import capture_all


def record(passed: object, score: Any, expected: object, got: object) -> None:
    try:
        has_passed = bool(passed)
    except (TypeError, ValueError):
        faults.notice(
            f"outcome() recorded nothing, since a {type(passed).__name__} is neither true nor false"
        )
        return
    given = {"passed": has_passed, "score": _number(score), "expected": expected, "got": got}
    # An answer of None is worth showing beside the right one.
    kept = [
        (key, one) for key, one in given.items() if one is not None or (key == "got" and expected is not None)
    ]
    args = capture_all(kept)
    described = {names.ARGS: json_text({key: value.d for key, value in args.items()})}
    step = steps.begin_instant(steps.NewStep("log", OUTCOME, attributes=described))
    end = step.ending("ok", step.start.at)
    end.args, end.fields = args, {OUTCOME: PASS if has_passed else FAIL}
    verdict = verdict_in(end)
    assert verdict is not None
    evaluation = evaluation_attributes(has_passed, verdict.score)
    step.span.add_event(names.EVALUATION_EVENT, evaluation, step.start.at)
    step.finish(end, evaluation)
    step.session.write(verdict)
    if not has_passed:
        recorder.state.announce("failed")


def evaluation_attributes(passed: bool, score: float | None = None) -> dict[str, Any]:
    """No explanation is given, since it would repeat content that the user may have withheld."""
    scored = {} if score is None else {names.EVALUATION_SCORE: float(score)}
    return {names.EVALUATION_NAME: OUTCOME, names.EVALUATION_LABEL: PASS if passed else FAIL, **scored}


def of_failure(how: object) -> dict[str, Any]:
    """A test's failure is its outcome."""
    return evaluation_attributes(False) if how in FAILED_IN.values() else {}


def _number(score: Any) -> float | None:
    try:
        return float(score) if score is not None and math.isfinite(float(score)) else None
    except (TypeError, ValueError, OverflowError):
        faults.notice(f"outcome() left out a score of type {type(score).__name__}; give a number")
        return None
