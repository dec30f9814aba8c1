"""Checks a stated fact against any tool's output, whatever its quoting, escaping and word for None."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

_THRICE = "thrice: "
_SPELLINGS = [
    (re.compile(r"\\+u([0-9a-f]{4})"), lambda found: chr(int(found[1], 16))),
    (re.compile(r"\\+n|\n"), " "),
    (re.compile(r"""\bb(?=')|[\\"']"""), ""),
    (re.compile(r"([:,]) +"), r"\1"),
    (re.compile(r"\{t:NoneType\}|\bnull\b|\bNoneType\b"), "None"),
    (re.compile(r"\{t:\w+,v:"), ""),
    (re.compile(r"\bNaN\b"), "nan"),
    (re.compile(r"\b(?:True|False)\b"), lambda found: found[0].lower()),
]


def levelled(text: str) -> str:
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def holds(pattern: str, records: Sequence[str]) -> bool:
    """`a & b | c` holds if one levelled record has both a and b, or one has c, each as whole words.

    `thrice: a & b` asks for three such records, which is how a tool with no counts shows a repeat.
    """
    for option in pattern.split(" | "):
        needles = [_needle(text) for text in option.removeprefix(_THRICE).split(" & ")]
        matches = sum(all(needle.search(record) for needle in needles) for record in records)
        if matches >= (3 if option.startswith(_THRICE) else 1):
            return True
    return False


def missing(facts: Mapping[str, str], records: Sequence[str]) -> list[str]:
    level = [levelled(record) for record in records]
    return [statement for statement, pattern in facts.items() if not holds(pattern, level)]


def _needle(text: str) -> re.Pattern[str]:
    text = levelled(text)
    before = r"(?<![\w.])" if text[0].isdigit() else r"(?<!\w)" if text[0].isalnum() else ""
    return re.compile(before + re.escape(text) + (r"(?!\w)" if text[-1].isalnum() else ""))
