"""The simple ways to cut a peer's records to a budget. A peer scores if any one of them keeps the facts."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterator

from benchmarks.evidence.outputs import Record
from tests.views.tokenizers import encoding

TOKENIZER = "o200k_base"


def token_count(text: str) -> int:
    return len(encoding(TOKENIZER).encode_ordinary(text))


def cuts(records: list[Record], budget: int) -> Iterator[list[str]]:
    for order in _orders(records):
        for most in (budget, budget // 2, budget // 4):
            for start_share in (1, 0.5, 0):
                yield _fitted(order, budget, most, start_share)


def _orders(records: list[Record]) -> Iterator[list[Record]]:
    newest = records[::-1]
    counts = Counter(record.name for record in records)
    last_error = [record for record in newest if record.is_error][:1]
    others = [record for record in newest if all(record is not error for error in last_error)]
    yield records
    yield newest
    yield sorted(newest, key=lambda record: not record.is_error)
    yield last_error + sorted(others, key=lambda record: counts[record.name])
    if any(record.by_langsmith for record in records):  # They add facts, but are long.
        yield from _orders([record for record in records if not record.by_langsmith])


def _fitted(records: list[Record], budget: int, most: int, start_share: float) -> list[str]:
    """A record that is too long keeps its start, its end, or half of each."""
    texts = []
    for record in records:
        tokens, room = _tokens(record.text), min(most, budget)
        if len(tokens) > room:
            start = int(room * start_share)
            tokens = tokens[:start] + tokens[len(tokens) - (room - start) :]
        texts.append(encoding(TOKENIZER).decode(tokens))
        if (budget := budget - len(tokens) - 1) <= 0:
            break
    return texts


@functools.lru_cache(maxsize=8192)
def _tokens(text: str) -> list[int]:
    return encoding(TOKENIZER).encode_ordinary(text)
