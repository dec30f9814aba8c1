"""Whether two arguments differ only as any two runs of one task do."""

from __future__ import annotations

import re
from typing import Any

from agentlog.analysis.actions import is_prose
from agentlog.analysis.comparison.volatile import Volatile
from agentlog.analysis.typed_values import read_number

_WITH_A_DIGIT = re.compile(r"(?<!\w)(?=\w*\d)\w+(?:[.,-]\w+)*")


def differ_in_wording(a: Any, b: Any, runs: tuple[Volatile, Volatile]) -> bool:
    """Sentences with the same figures and ids, or texts that differ in ids and times made for one run."""
    if type(a) is not type(b) or type(a) not in (str, int, float):
        return False
    a, b = runs[0].steady(str(a)), runs[1].steady(str(b))
    return a == b or (is_prose(a) and is_prose(b) and _figures(a) == _figures(b))


def _figures(text: str) -> set[object]:
    return {read_number(word) or word for word in _WITH_A_DIGIT.findall(text.casefold())}
