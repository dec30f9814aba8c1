"""What a rule is given, and what it gives back."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from agentlog.analysis.frame_values import FrameValues
from agentlog.journal.recording import Step
from agentlog.journal.records import Error, Frame
from agentlog.replay.fix.sites import UNKNOWN, Site, known
from agentlog.replay.fix.source import Declined, Edit, Project, Source
from agentlog.short_text import clip

MAX_STEPS_COMPARED = 5000


@dataclass(frozen=True, slots=True)
class Proposal:
    edits: list[Edit]
    reason: str


@dataclass(eq=False)
class Crash:
    error: Error
    values: FrameValues
    project: Project
    folder: Path
    """What the frames' file names are relative to."""
    steps: list[Step]
    """Those that had ended by then."""

    @cached_property
    def site(self) -> Site:
        """The program's innermost frame."""
        frame = next((frame for frame in self.error.frames if frame.own), None)
        if frame is None:
            raise Declined("none of the program's own code is in the traceback")
        return self._site(frame)

    @cached_property
    def callers(self) -> list[Site]:
        """Outwards, as far as they can be found."""
        found = []
        with suppress(Declined):
            for frame in [frame for frame in self.error.frames if frame.own][1:]:
                found.append(self._site(frame))
        return found

    @cached_property
    def sources(self) -> list[Source]:
        """The files of the traceback, and the program's own that those import."""
        near = [site.source for site in (self.site, *self.callers)]
        return list(dict.fromkeys([*near, *(each for one in near for each in self.project.imported_by(one))]))

    @property
    def is_direct(self) -> bool:
        """Python itself raised it, at the program's expression."""
        return self.error.frames[0].own and not isinstance(self.site.node, ast.Raise)

    def says(self, kind: str, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.error.message) if self.error.type == kind else None

    def definitions(self, name: str) -> list[tuple[Source, Any]]:
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        nodes = ((source, node) for source in self.sources for node in ast.walk(source.tree))
        return [(source, node) for source, node in nodes if isinstance(node, kinds) and node.name == name]

    def records(self) -> Iterator[dict[Any, Any]]:
        """Every dict in the frames and in the steps' results, to tell one odd record from a wrong program."""
        held = [value for frame in self.error.frames if frame.own for value in self.held(frame).values()]
        results = [step.result for step in self.steps[-MAX_STEPS_COMPARED:] if step.result]
        pending: list[Any] = []
        for value in (*held, *results):
            one = known(value)
            pending += (
                [value.d.get("preview"), dict.fromkeys(one.keys)] if one.data is UNKNOWN else [one.data]
            )
        pending += [step.answer.out.get("v") for step in self.steps if step.answer and step.answer.out]
        for data in pending:
            if type(data) is dict:
                yield data
                pending += data.values()
            elif type(data) is list:
                pending += data
            elif type(data) is str and data.startswith(("{", "[")):
                pending.append(parsed(data))

    def held(self, frame: Frame) -> dict[str, Any]:
        return self.values.others(frame) | self.values.on_line(frame)

    def _site(self, frame: Frame) -> Site:
        return Site(self.project.source(self.folder / frame.file), frame, self.held(frame), self.steps)


def parsed(text: Any) -> dict[str, Any] | list[Any] | None:
    """The object or array that this is the JSON of."""
    with suppress(TypeError, ValueError, RecursionError):
        if isinstance(data := json.loads(text), dict | list):
            return data
    return None


def cited(data: object) -> str:
    return clip(repr(data), 160)
