"""What is stated about a buggy program before it is run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"


@dataclass(frozen=True)
class Case:
    """Patterns are in the language of `facts.holds`. A step's pattern is checked on all that it recorded."""

    facts: Mapping[str, str]
    """What an engineer needs to know, and the pattern that shows it."""
    origin: str | None
    """The step at which things went wrong; None where no step is to blame."""
    feeds: Sequence[str] = ()
    """Other steps whose values truly reach the failure or the origin. A link to any further step is wrong."""
    right: str | None = None
    """What the mended program prints. None where the answer is not to be had from the program's data."""
    turns: Sequence[object] = ()
    """For the scripted model, in a program that uses the OpenAI SDK. Each run has them anew."""
    also_faulty: Sequence[str] = ()
    """Steps that `why` may name in place of `origin`, where the blame is shared."""
    report: str | None = None
    """The public bug report that the program reproduces."""
    has_chores: bool = True
    """Whether unrelated steps surround the cause."""

    @property
    def faulty_steps(self) -> list[str]:
        return [self.origin, *self.also_faulty] if self.origin else []
