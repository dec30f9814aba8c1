"""Which statement each line of a function belongs to, and which variables that statement can change.

Only those are read after the statement has run, which is far quicker than comparing all variables.
"""

from __future__ import annotations

import ast
import functools
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

from agentlog.capture.source_files import source_lines

Path = tuple[str, ...]
"""A variable, and the attributes that lead on from it."""

_MAX_LINES = 50_000
_MAX_TARGETS = 12
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_TAKING_METHODS = frozenset(("pop", "popleft", "popitem", "setdefault"))
_NEVER_CHANGING = frozenset(("print", "isinstance", "len"))


class Statement(NamedTuple):
    line: int
    last: int
    targets: tuple[Path, ...] = ()
    is_loop: bool = False
    """A loop with its body on the same line, so each turn starts the statement again."""


class Outline(dict[int, Statement]):
    """By line. Where there is no source, as in a lambda, each line is a statement that changes nothing."""

    is_cached = False
    """A decorator keeps its results."""

    def __missing__(self, line: int) -> Statement:
        return self.setdefault(line, Statement(line, line))


def outline_of(code: CodeType) -> Outline:
    definitions = _definitions(code.co_filename)
    node = definitions.get((0 if code.co_name == "<module>" else code.co_firstlineno, code.co_name))
    outline, loops = Outline(), set[int]()
    for each in _statements(node) if node else ():
        statement = _statement(each)
        if isinstance(each, ast.For | ast.While):
            loops.add(statement.line)
        for line in range(statement.line, statement.last + 1):
            if line in outline:  # As in `if a: b = 1`.
                earlier = outline[line]
                targets = earlier.targets + statement.targets
                statement = Statement(earlier.line, statement.last, targets, earlier.line in loops)
                outline.update(dict.fromkeys(range(earlier.line, line), statement))
            outline[line] = statement
    decorators = getattr(node, "decorator_list", ())
    outline.is_cached = any(word in ast.unparse(each) for each in decorators for word in ("cache", "memo"))
    return outline


def forget_sources() -> None:
    """Syntax trees are many small objects, which slow each of the collections at exit."""
    _definitions.cache_clear()


@functools.lru_cache(maxsize=24)
def _definitions(filename: str) -> dict[tuple[int, str], ast.AST]:
    lines = source_lines(filename)
    try:
        with warnings.catch_warnings(action="ignore"):  # The program has had them already.
            module = ast.parse("".join(lines) if len(lines) <= _MAX_LINES else "")
    except (SyntaxError, ValueError, SystemError):
        return {}
    found: dict[tuple[int, str], ast.AST] = {(0, "<module>"): module}
    scopes: list[ast.AST] = [module]
    for scope in scopes:
        for node in _statements(scope):
            if isinstance(node, _DEFINITIONS):
                found[min(each.lineno for each in (node, *node.decorator_list)), node.name] = node
                scopes.append(node)
    return found


def _statements(scope: ast.AST) -> Iterator[Any]:
    """Those of this scope, with the clauses of `try` and `match`."""
    for block in _BLOCKS:
        for node in getattr(scope, block, ()):
            yield node
            if not isinstance(node, _DEFINITIONS):
                yield from _statements(node)


def _statement(node: Any) -> Statement:
    if isinstance(node, _DEFINITIONS):
        return Statement(node.lineno, node.lineno)
    if not any(hasattr(node, block) for block in _BLOCKS):
        return Statement(node.lineno, node.end_lineno, _targets(node, [node]))
    fields = [value for name, value in ast.iter_fields(node) if name not in _BLOCKS]
    values = (each for value in fields for each in (value if type(value) is list else [value]))
    heading = [each for each in values if isinstance(each, ast.AST)]
    first = (node.pattern if isinstance(node, ast.match_case) else node).lineno
    last = max(
        (getattr(each, "end_lineno", first) for root in heading for each in ast.walk(root)), default=first
    )
    return Statement(first, last, _targets(node, heading))


def _targets(statement: ast.AST, roots: list[ast.AST]) -> tuple[Path, ...]:
    found: list[Path | None] = []
    if isinstance(statement, ast.ExceptHandler) and statement.name:
        found.append((statement.name,))
    nodes = list(roots)
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            found.append(_path(node))
        elif isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
            found.append((node.name,))
        elif isinstance(node, ast.Call):
            found += _changed_by(node, is_alone=isinstance(statement, ast.Expr) and statement.value is node)
        if isinstance(node, ast.comprehension):
            nodes += [node.iter, *node.ifs]
        elif not isinstance(node, ast.Lambda | ast.Name | ast.Constant):
            nodes += ast.iter_child_nodes(node)
    return tuple(dict.fromkeys(path for path in found if path and path != ("self",)))[:_MAX_TARGETS]


def _changed_by(call: ast.Call, *, is_alone: bool) -> list[Path | None]:
    """A call whose result is unused is there to change its receiver, or else its arguments."""
    if isinstance(call.func, ast.Attribute):
        receiver = _path(call.func.value)
        if call.func.attr in _TAKING_METHODS or (is_alone and receiver != ("self",)):
            return [receiver]
    elif getattr(call.func, "id", None) in _NEVER_CHANGING:
        return []
    return [_path(each) for each in call.args if isinstance(each, ast.Name)] if is_alone else []


def _path(node: ast.AST) -> Path | None:
    """For an item, that of its container."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        attributes = [node.attr, *attributes] if isinstance(node, ast.Attribute) else []
        node = node.value
    return (node.id, *attributes) if isinstance(node, ast.Name) else None
