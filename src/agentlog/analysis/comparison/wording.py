"""Whether two arguments differ only as any two runs of one task do."""

from __future__ import annotations

import re
from typing import Any

from agentlog.analysis.actions import is_prose
from agentlog.analysis.comparison.volatile import InBothRuns, ids_and_times, steady
from agentlog.analysis.typed_values import read_number

_WITH_A_DIGIT = re.compile(r"(?<!\w)(?=\w*\d)\w+(?:[.,-]\w+)*")


def differ_in_wording(a: Any, b: Any, shared: InBothRuns) -> bool:
    """Sentences with the same figures and ids, or texts that differ in ids and times made for one run."""
    if type(a) is not str or type(b) is not str:
        return False
    if any(text in shared for text in ids_and_times(a) ^ ids_and_times(b)):
        return False
    a, b = steady(a), steady(b)
    return a == b or (is_prose(a) and is_prose(b) and _figures(a) == _figures(b))


def _figures(text: str) -> set[object]:
    return {read_number(word) or word for word in _WITH_A_DIGIT.findall(text.casefold())}
