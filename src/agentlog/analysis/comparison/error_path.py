"""The calls with which the baseline handled a failure, and that a fix makes needless."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agentlog.analysis.comparison.alignment import Pair, subject_of
from agentlog.analysis.comparison.canonical import canonical
from agentlog.analysis.comparison.contents import Contents, texts_given
from agentlog.analysis.errors import failure_identity, is_own_check
from agentlog.analysis.failures import Incident

_STEPS_AFTER = 2
_LEAST_QUOTED = 8
_ON_FAILURE = re.compile(r"(?i)fail|error|dead_?letter|dlq|alert|on_?call|quarantine")


def error_path(fixed: list[Incident], pairs: list[Pair]) -> Iterator[Contents]:
    """Each came just after a caught failure, and is about an item that the new run gets done.

    A check that the program raised may only have been deleted.
    """
    caught = (one.failure.error for one in fixed if one.was_handled)
    gone = {failure_identity(error) for error in caught if not is_own_check(error)}
    new = (pair.b for pair in pairs if pair.b and pair.b.step.tag == "tool" and not pair.a)
    done = {canonical(subject_of(one)) for one in new if one.given and not _has_a_stand_in(one)}
    still_called = {pair.b.kind for pair in pairs if pair.b}
    baseline = [pair.a for pair in pairs if pair.a] if gone and done else []
    for at, step in enumerate(one.step for one in baseline):
        if step.failure and failure_identity(error := step.failure.error) in gone:
            for one in baseline[at + 1 : at + 1 + _STEPS_AFTER]:
                is_named_so = one.kind not in still_called and _ON_FAILURE.search(one.step.name)
                if (is_named_so or _quotes(one, error.message)) and canonical(subject_of(one)) in done:
                    yield one


def _has_a_stand_in(call: Contents) -> bool:
    """Such as the zero of `.get("price", 0)`."""
    return not all([*call.given.values()][1:])


def _quotes(call: Contents, message: str) -> bool:
    return len(message) >= _LEAST_QUOTED and any(message[:60] in text for text in texts_given(call))
