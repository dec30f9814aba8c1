"""Tells whether a program that has used up its recording is beyond the place where it failed."""

from __future__ import annotations

import linecache
import sys
import traceback
from types import CodeType

from agentlog.capture import sources
from agentlog.replay.script import Crash

Stack = tuple[tuple[CodeType, int], ...]
"""The program's own frames and their lines, innermost first."""


def own_stack() -> Stack:
    return tuple(
        (frame.f_code, line)
        for frame, line in traceback.walk_stack(sys._getframe())
        if sources.locate(frame.f_code.co_filename)[1] and not sources.is_ours(frame)
    )


def is_beyond(crash: Crash, stack: Stack) -> bool:
    """In the innermost function that was running both then and now: below the statement that failed."""
    statements = {(place.file, place.function): place.code for place in reversed(crash.places)}
    for code, line in stack:
        statement = statements.get((sources.locate(code.co_filename)[0], code.co_qualname))
        if statement is not None:
            opening = _squeezed(statement.partition("\n")[0])
            lines = {number for _, _, number in code.co_lines() if number}
            texts = {number: _squeezed(linecache.getline(code.co_filename, number)) for number in lines}
            same = [number for number, text in texts.items() if len(text) > 3 and opening.startswith(text)]
            return not same or line > max(same)  # Where it is gone, it is what the fix rewrote.
    return False


def _squeezed(text: str) -> str:
    return "".join(text.split())
