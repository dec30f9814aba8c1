"""Something that went wrong at one step, whether or not a failure followed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from agentlog.journal.recording import Step

Fault = Literal["harness", "tool", "model", "undetermined"]


@dataclass(frozen=True, slots=True)
class Finding:
    step: Step
    fault: Fault
    kind: str
    text: str
    others: tuple[Step, ...] = ()
    """The steps that show it, apart from its own."""
    is_telling: bool = True
    """False for what healthy runs have too, which counts only where a failing value came from it."""

    @property
    def order(self) -> tuple[int, bool]:
        """A loop is known only by its repeats, and a request comes before its reply."""
        known_at = max(step.started for step in (self.step, *self.others))
        return known_at, self.fault != "harness"
