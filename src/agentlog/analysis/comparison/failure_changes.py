"""What became of each failure, from one run to the next."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from agentlog.analysis.comparison.alignment import Pair
from agentlog.analysis.comparison.contents import CALLS, Contents
from agentlog.analysis.errors import failure_identity
from agentlog.analysis.failures import Incident
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.symptoms import got_over
from agentlog.journal.results import RECORDED_AT_EXIT

Fate = Literal["gone", "overcome", "caught", "tried_less", "got_over", "persists"]


class FailureChanges:
    def __init__(self, before: Investigation, after: Investigation, pairs: list[Pair]) -> None:
        self._pairs, self._runs = pairs, (before.recording, after.recording)
        sides = (filter(_is_comparable, case.all_failures) for case in (before, after))
        old, new = ({failure_identity(one.failure.error): one for one in side} for side in sides)
        self.earlier = {one: old.get(identity) for identity, one in new.items()}
        """For each failure of the new run, the same one of the baseline."""
        self.fates = {one: self._fate(one, new.get(identity)) for identity, one in old.items()}
        """For each failure of the baseline."""

    def having(self, *fates: Fate) -> list[Incident]:
        return [one for one, fate in self.fates.items() if fate in fates]

    def _fate(self, old: Incident, new: Incident | None) -> Fate:
        if new is None:
            return "gone"
        if new.was_retried and not old.was_retried:
            return "overcome"
        if new.count <= old.count and all(map(got_over, (old, new), self._runs)):
            return "got_over"
        if old.was_retried or not new.was_handled:
            return "persists"
        if old.ended_run:
            return "caught"
        is_rarer = old.was_handled and new.count < old.count
        return "tried_less" if is_rarer and self._same_calls_fail else "persists"

    @cached_property
    def _same_calls_fail(self) -> bool:
        old, new = _failed(pair.a for pair in self._pairs), _failed(pair.b for pair in self._pairs)
        return bool(old) and old == new


def _is_comparable(failure: Incident) -> bool:
    """One that is on record only for the exit code may be in the other run too."""
    return not all(RECORDED_AT_EXIT in step.fields for step in failure.crossed)


def _failed(steps: Iterable[Contents | None]) -> set[object]:
    calls = (one for one in steps if one and one.step.tag in CALLS)
    return {(one.kind, one.input_key) for one in calls if one.step.status == "error"}
