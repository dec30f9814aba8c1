"""Texts that were embedded with another model or size than those before them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from agentlog.analysis import exchanges
from agentlog.analysis.checks.relevance import is_named_by
from agentlog.analysis.findings import Finding
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import counted

LEAST_IN_AN_INDEX = 4


def other_embedding_model(calls: list[Step], error: Error | None) -> Iterator[Finding]:
    """Vectors of two models or sizes cannot be compared, so a query with another is a mistake."""
    spaces = {
        step: (step.name, exchanges.embedding_width(step)) for step in calls if exchanges.is_embedding(step)
    }
    counts = Counter(spaces.values())
    for usual, count in counts.most_common(1) if len(counts) > 1 else ():
        last = next(step for step in reversed(spaces) if spaces[step] == usual)
        others = {spaces[step]: step for step in reversed(spaces) if spaces[step] != usual}
        for (name, width), step in others.items():
            new, old = (name, usual[0]) if name != usual[0] else (f"{width} dimensions", usual[1])
            if step.started > last.started and (name != usual[0] or (width and usual[1])):
                text = f"it embeds with {new}, after {counted(count, 'call')} with {old}"
                found = Finding(step, "other_embedding_model", text, (last,))
                if _builds_an_index(step, calls) and not (error and is_named_by(error, found)):
                    found = replace(found, kind="odd_input", text=f"{text}; that may be for another index")
                yield found


def _builds_an_index(first: Step, calls: list[Step]) -> bool:
    """It embeds several texts, at once or in a row, before a last one that may be the query."""
    in_a_row = takewhile(lambda step: step.name == first.name, calls[calls.index(first) :])
    shapes = [
        str(((step.answer and step.answer.out) or {}).get("sh"))
        for step in islice(in_a_row, LEAST_IN_AN_INDEX)
    ]
    texts = sum(int(found[1]) for shape in shapes if (found := re.match(r"\((\d+),", shape)))
    is_a_question = shapes[0].startswith("(1,") and b'?"' in (first.request_body() or b"")
    return len(shapes) > 1 and texts >= LEAST_IN_AN_INDEX and not is_a_question
