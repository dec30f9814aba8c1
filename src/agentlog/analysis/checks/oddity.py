"""One way in which a step stands out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from agentlog.journal.recording import Step

Kind = Literal[
    "request", "cut", "type", "shape", "keys", "nan", "error", "size", "loop", "empty",
    "failure", "partial", "value", "form", "argument", "member", "overlap", "row", "outlier",
]  # fmt: skip
"""The most telling first."""
Path = tuple[str, ...]

HINTS = ("failure", "partial", "value", "form", "argument", "overlap", "row", "outlier")
"""Healthy runs have these too, so they are worth showing, but prove no origin."""
_OFTEN_MEANT = ("type", "empty", "keys", "shape", "member", *HINTS)


@dataclass(frozen=True, slots=True)
class Oddity:
    step: Step
    kind: Kind
    text: str
    """One phrase for the reader, with the counts that make it odd."""
    path: Path | None = None
    """Where in the result the odd value stands; None where no one value is odd."""
    count: int = 1
    """How many calls were odd in this way. Each has an Oddity, but for a loop: only its first round has."""
    part: Any = None
    """The odd item of a result that has many."""

    @property
    def is_often_meant(self) -> bool:
        return self.kind in _OFTEN_MEANT

    @property
    def is_joint(self) -> bool:
        """It takes several steps to show it."""
        return self.kind in ("loop", "overlap")

    @property
    def is_routine(self) -> bool:
        """What a tool does time and again, as a cache misses, is likely meant."""
        return self.count > 2 and self.is_often_meant
