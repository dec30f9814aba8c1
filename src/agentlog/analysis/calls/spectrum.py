"""What the passing tests of the run say about a line."""

from __future__ import annotations

import math

from agentlog.analysis.calls.call_graph import CallGraph
from agentlog.journal.calls import ROUTINE_FROM, Function
from agentlog.short_text import counted


class Spectrum:
    """How particular a line is to this test, by Ochiai's formula: 1 if no passing test ran it."""

    def __init__(self, graph: CallGraph) -> None:
        self._records = graph.session.coverage() if graph.session.info.is_test else []
        self._passed = sum(record.passed for record in self._records)
        self._failed = sum(record.failed for record in self._records)

    def score(self, function: Function, line: int) -> float:
        if not self._passed or function.is_earlier:
            return 0
        passed, failed = self._counts(function, line)
        alone = 1 / math.sqrt(1 + passed)
        # Other failures may have another cause, so they count for only half.
        failed = max(failed, 1)
        return (alone + failed / math.sqrt(max(self._failed, failed) * (failed + passed))) / 2

    def words(self, function: Function, line: int) -> str:
        passed = self._counts(function, line)[0]
        bound = "at least " if ROUTINE_FROM <= passed < self._passed else ""
        return f"{bound}{passed} of {counted(self._passed, 'passing test')} ran it"

    def _counts(self, function: Function, first: int) -> tuple[int, int]:
        files = [record.lines.get(function.file, {}) for record in self._records]
        lines = function.statements[first].lines or [first]
        each = ([file.get(line, (0, 0)) for file in files] for line in lines)
        return min((sum(one[0] for one in counts), sum(one[1] for one in counts)) for counts in each)
