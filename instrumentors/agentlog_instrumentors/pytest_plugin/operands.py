"""The values that a failed assertion compared. In `assert total(cart) == 3`, no variable holds them."""

from __future__ import annotations

import ast
import sys
import traceback
from dataclasses import dataclass
from itertools import pairwise
from types import FrameType

from agentlog.capture import sources
from agentlog.capture.crashes import assertions, frames
from agentlog.capture.crashes.statements import is_data
from agentlog.capture.frame_locals import locals_of
from agentlog.capture.state.captured_failure import Captured
from agentlog.capture.texts import MAX_CODE_CHARS, cut
from agentlog.values import capture, redact_known

Named = list[tuple[str, object]]


@dataclass(slots=True)
class Comparison:
    """The last that failed in a rewritten `assert`."""

    left: object
    right: object
    frame: int
    line: int

    @classmethod
    def made_by_caller(cls, left: object, right: object) -> Comparison | None:
        for frame, line in traceback.walk_stack(sys._getframe()):
            if "@pytest_ar" in frame.f_globals and not sources.is_ours(frame):
                return cls(left, right, id(frame), line)
        return None


def add(captured: Captured, error: AssertionError, comparison: Comparison | None) -> None:
    """Puts them first among the values of the failing line, by their source text."""
    described = captured.failure.error
    if not described.frames:
        return
    frame = described.frames[0]
    try:
        statement = ast.parse(frame.code).body[0]
    except (SyntaxError, ValueError, IndexError):
        statement = ast.Pass()
    positions = list(traceback.walk_tb(error.__traceback__))
    raising, line = positions[-1]
    if comparison and (comparison.frame, comparison.line) == (id(raising), line):
        named = _of_assert(frame.code, statement, comparison)
    else:
        named = _of_unittest(frame.code, statement, [each for each, _ in positions])
    found = {
        name: capture(value, name, max_bytes=frames.SNAPSHOT_BYTES)
        for name, value in named
        if name not in frame.values and is_data(value)
    }
    frame.values = found | frame.values
    before = described.message
    described.message = redact_known(assertions.without_secret_fragments(described))
    if described.message != before:
        captured.event = {
            key: text.replace(before, described.message) for key, text in captured.event.items()
        }


def _of_assert(source: str, statement: ast.stmt, comparison: Comparison) -> Named:
    compared = [node for node in ast.walk(statement) if isinstance(node, ast.Compare)]
    if len(compared) != 1 or len(compared[0].comparators) != 1:
        return [("left", comparison.left), ("right", comparison.right)]
    return _by_source(
        source, [compared[0].left, *compared[0].comparators], [comparison.left, comparison.right]
    )


def _of_unittest(source: str, statement: ast.stmt, outermost_first: list[FrameType]) -> Named:
    """The arguments of the `self.assert…` that was called."""
    called = [
        inner
        for outer, inner in pairwise(outermost_first)
        if "__unittest" in inner.f_globals and "__unittest" not in outer.f_globals
        if inner.f_code.co_name.startswith("assert")
    ]
    if not called:
        return []
    code, variables = called[-1].f_code, locals_of(called[-1])
    named = [
        (name, variables.get(name)) for name in code.co_varnames[1 : code.co_argcount][:2] if name != "msg"
    ]
    match statement:
        case ast.Expr(value=ast.Call(args=nodes)) if not any(isinstance(node, ast.Starred) for node in nodes):
            return _by_source(source, nodes, [value for _, value in named])
    return named


def _by_source(source: str, nodes: list[ast.expr], values: list[object]) -> Named:
    """What is written out in the line says nothing new, and no step produced it."""
    return [
        (cut(ast.get_source_segment(source, node) or "", MAX_CODE_CHARS), value)
        for node, value in zip(nodes, values, strict=False)
        if any(isinstance(part, ast.Name) for part in ast.walk(node))
    ]
