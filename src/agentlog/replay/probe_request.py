"""Checks a probe's place and expressions, before anything runs."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import CodeType

from agentlog.replay.script import Refusal
from agentlog.replay.watch import Probe

_PLACE = re.compile(r"(.+?):(\d{1,9})(?::\d*)?")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def checked_probe(place: str, expressions: Sequence[str], condition: str | None, home: Path | None) -> Probe:
    """The file is looked for from the current folder, and then from `home`."""
    named = _PLACE.fullmatch(place.strip())
    if named is None:
        raise Refusal(f'"{place}" is not a place; give FILE:LINE, such as app.py:12')
    if not expressions:
        raise Refusal("give at least one expression to print")
    name, line = named[1], int(named[2])
    paths = (folder / Path(name).expanduser() for folder in (Path.cwd(), home) if folder)
    path = next((each for each in paths if each.is_file()), None)
    if path is None:
        raise Refusal(f"no file {name} in {home or Path.cwd()}")
    _check_line(path.read_bytes(), name, line)
    return Probe(
        file=str(path.resolve()),
        line=line,
        expressions=list(dict.fromkeys(map(_checked_expression, expressions))),
        condition=None if condition is None else _checked_expression(condition),
    )


def _check_line(source: bytes, name: str, line: int) -> None:
    try:
        tree = ast.parse(source, name)
        runnable = set(_lines_with_code(compile(tree, name, "exec")))
    except (SyntaxError, ValueError) as error:
        raise Refusal(f"{name} is not valid Python: {error}") from None
    if not 0 < line <= (length := len(source.splitlines())):
        raise Refusal(f"{name} has no line {line}; it has {length}")
    for node in ast.walk(tree):
        if isinstance(node, _Function) and node.lineno <= line < node.body[0].lineno:
            body = min((each for each in runnable if node.body[0].lineno <= each), default=line)
            raise Refusal(f"{name}:{line} only defines {node.name}; its body starts at {name}:{body}")
    if line not in runnable:
        nearest = min(runnable, key=lambda each: (abs(each - line), -each), default=None)
        hint = f"; the nearest is {name}:{nearest}" if nearest else ""
        raise Refusal(f"{name}:{line} has no code that runs{hint}")


def _lines_with_code(code: CodeType) -> Iterator[int]:
    yield from (line for _, _, line in code.co_lines() if line)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _lines_with_code(inner)


def _checked_expression(text: str) -> str:
    try:
        compile(text.strip(), "<probe>", "eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Refusal(f'"{text[:100]}" is not a Python expression: {getattr(error, "msg", error)}') from None
    return text.strip()
