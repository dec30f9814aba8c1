"""The names that a call's arguments have where it is written."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from types import FrameType

from agentlog import settings
from agentlog.capture.frame_locals import locals_of
from agentlog.capture.source_files import Source
from agentlog.values import is_secret_name


def argument_names(caller: FrameType, values: Sequence[object]) -> list[str]:
    """From the source; where there is none, as in `python -c`, from the variables that hold the values."""
    call = Source.executing(caller).node
    written = call.args if isinstance(call, ast.Call) else []
    if len(written) == len(values) and not any(isinstance(node, ast.Starred) for node in written):
        found = [_text(node) for node in written]
    else:
        found = [_holder(caller, value) for value in values]
    return [
        name if name and name not in found[:position] else f"{name or 'value'}#{position + 1}"
        for position, name in enumerate(found)
    ]


def _text(node: ast.expr) -> str:
    has_literal = any(isinstance(inner, ast.Constant) for inner in ast.walk(node))
    is_a_value = isinstance(node, ast.Constant) or (has_literal and settings.current().shapes_only)
    return "" if is_a_value else ast.unparse(node)


def _holder(frame: FrameType, value: object) -> str:
    """Small numbers are shared by many variables, and no name is better than a wrong one."""
    names = [str(name) for name, held in list(locals_of(frame).items()) if held is value]
    return next(filter(is_secret_name, names), names[0] if len(names) == 1 else "")
