"""Which expression on a line failed, and the names that a missing one may have stood for."""

from __future__ import annotations

import ast
from itertools import islice
from types import FrameType

from agentlog import settings
from agentlog.capture.crashes.signatures import parameters_missed
from agentlog.capture.frame_locals import locals_of
from agentlog.journal.records import Error
from agentlog.values import redact_text
from agentlog.values.kinds import fields, slot

MAX_CANDIDATES = 8
MAX_NAMES_SEARCHED = 5000
_MAX_LETTERS_APART = 4


def offsets(error: BaseException) -> dict[tuple[FrameType, int], int]:
    """Of the instruction at which each frame and line of the traceback stopped."""
    stopped_at = {}
    entry = error.__traceback__
    while entry is not None:
        stopped_at[entry.tb_frame, entry.tb_lineno] = entry.tb_lasti
        entry = entry.tb_next
    return stopped_at


def span_at(frame: FrameType, offset: int) -> list[int]:
    """As in `Frame.span`, or empty."""
    positions = islice(frame.f_code.co_positions(), offset // 2, offset // 2 + 1) if offset >= 0 else ()
    for first, last, start, end in positions:
        if first and last and start is not None and end is not None:
            return [first, start, last, end]
    return []


def node_at(tree: ast.AST, start: tuple[int, int], end: tuple[int, int]) -> ast.AST | None:
    found = None
    for node in ast.walk(tree):
        if isinstance(node, ast.expr | ast.stmt) and (node.end_lineno, node.end_col_offset) == end:
            # Python starts a method that is on a line of its own at its name.
            is_chained = isinstance(node, ast.Attribute | ast.Call) and node.lineno < start[0]
            if (node.lineno, node.col_offset) == start or is_chained:
                found = node
                if isinstance(node, ast.JoinedStr):
                    break  # Python 3.11 gives its pieces the same extent.
    return found


def add_names(error: BaseException, described: Error, raiser: FrameType | None) -> None:
    if raiser and not settings.current().shapes_only:
        described.candidates = _candidates(error, raiser)
    if type(error) is TypeError:
        described.parameters = parameters_missed(error)


def _candidates(error: BaseException, frame: FrameType) -> list[str]:
    spaces: list[object]
    if type(error) is AttributeError:
        owner = error.obj
        classes = [type(owner), *([owner] if issubclass(type(owner), type) else [])]
        spaces = [slot(type, "__dict__", base) for cls in classes for base in slot(type, "__mro__", cls)]
        spaces.append(fields(owner))
    elif type(error) is NameError:
        spaces = [locals_of(frame), frame.f_globals, frame.f_builtins]
    else:
        return []
    if type(error.name) is not str:
        return []
    wanted = set(error.name.lower())
    names = {name for space in spaces for name in list(space)[:MAX_NAMES_SEARCHED] if type(name) is str}  # type: ignore[call-overload]
    ranked = sorted(
        (apart + abs(len(name) - len(error.name)), name)
        for name in names
        if name.isidentifier() and (apart := len(wanted ^ set(name.lower()))) <= _MAX_LETTERS_APART
    )
    return [redact_text(name) for _, name in ranked[:MAX_CANDIDATES]]
