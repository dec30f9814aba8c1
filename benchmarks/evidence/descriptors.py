"""Descriptors against two readable logs of the same values."""

from __future__ import annotations

import datetime
import decimal
import enum
import pprint
import random
import reprlib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pydantic

from agentlog.short_text import compact
from agentlog.values import describe
from benchmarks.evidence.cuts import token_count

SIZES = {"small": 3, "medium": 30, "large": 1000}
CUT_AT = 1024
"""The most that a descriptor may take."""
_WORDS = "the order was sent to our depot late on Monday and two of its boxes came back unopened".split()  # noqa: SIM905
_abridged = reprlib.Repr()
_abridged.maxstring = _abridged.maxother = 200


class Status(enum.Enum):
    SHIPPED = "shipped"


@dataclass
class Order:
    id: str
    paid: bool
    items: list[str]


class Ticket(pydantic.BaseModel):
    title: str
    assignee: str | None
    comments: list[str]


def values() -> Iterator[tuple[str, object]]:
    scalars = [
        None,
        True,
        42,
        0.8731,
        "C-1002",
        Status.SHIPPED,
        decimal.Decimal("19.99"),
        Path("data/q3.csv"),
    ]
    scalars += [datetime.datetime(2031, 5, 1, 9, 30), uuid.UUID(int=7**45), KeyError("eta")]
    yield from (("scalars", value) for value in scalars)
    for size, count in SIZES.items():
        yield from ((f"{size} values", value) for value in _of_size(count))


def _of_size(count: int) -> list[object]:
    chance, numbers = random.Random(count), np.random.default_rng(count)

    def prose(words: int) -> str:
        return " ".join(chance.choices(_WORDS, k=words))

    rows = [
        {"id": f"INV-{n}", "amount": chance.randrange(10_000) / 100, "paid": n % 3 > 0} for n in range(count)
    ]
    return [
        prose(4 * count),
        chance.randbytes(4 * count),
        [chance.randrange(1000) for _ in range(count)],
        [chance.random() for _ in range(count)],
        [prose(3) for _ in range(count)],
        {f"tag-{n}" for n in range(count)},
        {f"key_{n}": chance.randrange(100) for n in range(count)},
        rows,
        {"status": 200, "page": {"next": "cur_2", "rows": rows}},
        [{"role": ("user", "assistant")[n % 2], "content": prose(20)} for n in range(count)],
        Order("ORD-5512", True, [f"SKU-{n}" for n in range(count)]),
        Ticket(title=prose(5), assignee=None, comments=[prose(8) for _ in range(count)]),
        numbers.random(count),
        numbers.random((count, 8), dtype="float32"),
        pd.DataFrame(rows),
        pd.Series(numbers.random(count)),
    ]


def _logs(value: object) -> list[str]:
    """Each names the type, as a descriptor does."""
    whole = pprint.pformat(value, compact=True, width=120, sort_dicts=False)
    return [f"{type(value).__name__} {text}" for text in (whole, whole[:CUT_AT], _abridged.repr(value))]


def table() -> list[list[str]]:
    groups: dict[str, list[list[int]]] = {}
    for group, value in values():
        counts = list(map(token_count, [compact(describe(value)), *_logs(value)]))
        groups.setdefault(group, []).append(counts)
    groups["all"] = [counts for group in groups.values() for counts in group]
    rows = [
        [
            "",
            "values",
            "descriptors",
            "against pprint",
            "cut at 1 KB",
            "against reprlib",
            "dearer than cut pprint",
        ]
    ]
    for group, counted in groups.items():
        ours, *logs = map(sum, zip(*counted, strict=True))
        changes = [f"{ours / log - 1:+.0%}" for log in logs]
        dearer = sum(counts[0] > counts[2] for counts in counted)
        rows.append([group, str(len(counted)), f"{ours:,}", *changes, str(dearer)])
    return rows
