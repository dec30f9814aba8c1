"""A link from a value to the step that it came from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from agentlog.analysis.origins.judge import Evidence
from agentlog.journal.recording import Step
from agentlog.journal.records import Frame
from agentlog.values import Value

QUOTED_TEXT = "input"
"""Stands for a variable's name where none holds the value, and the error's message or a parser does."""


@dataclass(frozen=True, slots=True)
class Origin:
    var: str
    step: Step
    by: Evidence
    path: str = ""
    """Where it stands in what the step produced; empty if it is all of it."""
    around: Any = None
    """The record or the stretch of text in which it stands."""
    is_central: bool = True
    value: Value | None = None
    """What the variable held."""
    frames: tuple[Frame, ...] = ()
    """Of a failure's value: those that hold it under this name."""

    @property
    def is_as_given(self) -> bool:
        """The program failed on this value, and had not computed it."""
        return self.is_central and self.by != "computed"

    def is_outside(self, frame: Frame | None) -> bool:
        """Its variable is another frame's."""
        return bool(self.frames) and not any(one is frame for one in self.frames)

    @property
    def is_unnamed(self) -> bool:
        return self.var == QUOTED_TEXT and not self.frames and type(self.value and self.value.data) is str


@dataclass(slots=True)
class Links:
    """One step back from some values."""

    origins: list[Origin] = field(default_factory=list)
    passed: list[Step] = field(default_factory=list)
    """Steps that were given a central value, or handed it on."""
    suspects: list[Step] = field(default_factory=list)
    """Steps that produced a value equal to a central one, with too little evidence for a link."""
    callees: list[Step] = field(default_factory=list)
    """Steps that the source ties to a central value, or calls on the failing line."""
