"""Tells whether a program that has used up its recording is beyond the place where it failed."""

from __future__ import annotations

import ast
import linecache
import sys
import traceback
from types import CodeType

from agentlog.capture import sources
from agentlog.capture.source_files import Source
from agentlog.replay.script import Crash

Stack = tuple[tuple[CodeType, int], ...]
"""The program's own frames and their lines, innermost first."""
_LOOPS = (ast.For, ast.AsyncFor, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def own_stack() -> Stack:
    return tuple(
        (frame.f_code, line)
        for frame, line in traceback.walk_stack(sys._getframe())
        if sources.locate(frame.f_code.co_filename)[1] and not sources.is_ours(frame)
    )


def is_beyond(crash: Crash, stack: Stack, *, is_repeated: bool) -> bool:
    """Judged in the innermost function that was running both then and now.

    `is_repeated` says that a recorded call was made from this very place, so that a loop has come round.
    """
    statements = {(place.file, place.function): place.code for place in reversed(crash.places)}
    functions = [(sources.locate(code.co_filename)[0], code.co_qualname) for code, _ in stack]
    shared = next((at for at, function in enumerate(functions) if function in statements), None)
    if shared is None:
        return is_repeated
    code, line = stack[shared]
    failed_at = _line_of(statements[functions[shared]], code)
    if failed_at is None or line > failed_at:  # Where it is gone, it is what the fix rewrote.
        return True
    if not is_repeated or line == failed_at:
        return is_repeated
    # A loop that ends before the statement may just have grown, and the statement is then still to come.
    then = [(place.file, place.function) for place in crash.places]
    may_be_called_again = not set(then[then.index(functions[shared]) :]) <= set(functions) or any(
        _loops_around(*frame) for frame in stack[shared + 1 :]
    )
    is_in_a_loop = any(_loops_around(*frame) for frame in stack[: shared + 1])
    is_same_loop = not _loops_around(code, line).isdisjoint(_loops_around(code, failed_at))
    return may_be_called_again or is_same_loop or not is_in_a_loop


def _line_of(statement: str, code: CodeType) -> int | None:
    opening = _squeezed(statement.partition("\n")[0])
    lines = {number for _, _, number in code.co_lines() if number}
    texts = {number: _squeezed(linecache.getline(code.co_filename, number)) for number in lines}
    return max(
        (number for number, text in texts.items() if len(text) > 3 and opening.startswith(text)), default=None
    )


def _loops_around(code: CodeType, line: int) -> set[int]:
    """The first line of each loop, comprehension or `map` that holds the line."""
    tree = Source.for_filename(code.co_filename).tree
    return {
        node.lineno
        for node in (ast.walk(tree) if tree else ())
        if isinstance(node, _LOOPS) or (isinstance(node, ast.Call) and ast.unparse(node.func).endswith("map"))
        if code.co_firstlineno <= node.lineno <= line <= (node.end_lineno or 0)
    }


def _squeezed(text: str) -> str:
    return "".join(text.split())
