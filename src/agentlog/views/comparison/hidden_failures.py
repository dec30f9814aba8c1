"""Failures that are gone from the new run only because the program now drops the exception."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agentlog.analysis.failures import Incident, core_error
from agentlog.journal.recording import Recording
from agentlog.journal.records import Frame
from agentlog.views.staleness import changed_line

_ANY_ERROR = {"Exception", "BaseException"}
_DOES_NOTHING = ("pass", "continue", "...", "return", "return None")


def dropped_at(incident: Incident, new: Recording) -> str | None:
    """The place of a handler that drops any error, around an unchanged line that this one came through.

    A caught exception leaves no record, so only the source can show this. A handler for one type is taken
    for a decision about such input.
    """
    if incident.was_handled or changed_line(incident):
        return None
    for frame in (frame for frame in core_error(incident.failure.error).frames if frame.own and frame.code):
        for line, guarded in _silenced(_source_as_run(frame, new)):
            if _holds(guarded, frame):
                return f"{frame.file}:{line}"
    return None


def _source_as_run(frame: Frame, run: Recording) -> ast.Module:
    """Empty if the file is not here, or has been edited since."""
    info = run.session.info
    path = Path(info.cwd or "", frame.file)
    with suppress(OSError, ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
        if info.cwd and path.is_file() and path.stat().st_mtime_ns <= info.started:
            return ast.parse(path.read_bytes())
    return ast.Module([], [])


def _silenced(module: ast.Module) -> Iterator[tuple[int, list[ast.stmt]]]:
    """Each line that drops any exception, and the statements that it guards."""
    for node in ast.walk(module):
        if isinstance(node, ast.Try) and len(node.handlers) == 1:
            (handler,) = node.handlers
            is_blanket = handler.type is None or _names(handler.type) & _ANY_ERROR
            if is_blanket and all(ast.unparse(one) in _DOES_NOTHING for one in handler.body):
                yield handler.lineno, node.body
        elif isinstance(node, ast.With) and any(map(_suppresses_all, node.items)):
            yield node.lineno, node.body


def _suppresses_all(item: ast.withitem) -> bool:
    return "suppress" in (names := _names(item)) and not names.isdisjoint(_ANY_ERROR)


def _names(node: ast.AST) -> set[str]:
    found = (one for one in ast.walk(node) if isinstance(one, ast.Name | ast.Attribute))
    return {one.id if isinstance(one, ast.Name) else one.attr for one in found}


def _holds(statements: list[ast.stmt], frame: Frame) -> bool:
    held = (one for each in statements for one in ast.walk(each) if isinstance(one, ast.stmt))
    # A frame has only the first line of an `if`, `for` or `with`.
    for text in (frame.code, f"{frame.code} pass"):
        with suppress(SyntaxError, ValueError):
            wanted = _first_line(ast.parse(text))
            return any(_first_line(one) == wanted for one in held)
    return False


def _first_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]
