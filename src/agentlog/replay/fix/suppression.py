"""Whether a patch silences a crash instead of fixing it. Judged by the shape of the code alone."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Iterable

from agentlog.replay.fix.sites import Site, called_name
from agentlog.replay.fix.source import Changes, Declined, Source

_SOFT_CALLS = ("get", "setdefault", "defaultdict", "suppress", "hasattr", "exit", "_exit", "skip", "xfail")
_ARGUMENTS_WITH_DEFAULT = {"getattr": 3, "next": 2, "pop": 2}


def _catches(node: ast.AST) -> bool:
    return isinstance(node, ast.ExceptHandler) or bool(isinstance(node, ast.Try) and node.finalbody)


def _supplies_default(node: ast.AST) -> bool:
    match node:
        case ast.Call(args=args):
            name = called_name(node)
            return name in _SOFT_CALLS or len(args) == _ARGUMENTS_WITH_DEFAULT.get(name)
        case ast.BoolOp(op=ast.Or(), values=[*_, last]):
            return _is_literal(last)
        case ast.IfExp(body=one, orelse=other):
            return _is_literal(one) or _is_literal(other)
        case ast.keyword(arg="default" | "errors" | "return_exceptions"):
            return True
    return False


def _skips(node: ast.AST) -> bool:
    match node:
        case ast.Continue() | ast.Break() | ast.Pass() | ast.If(test=ast.Constant()):
            return True
        case ast.Return(value=value):
            return value is None or _is_literal(value)
    return False


def _is_literal(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant | ast.List | ast.Dict | ast.Tuple)


_NEVER_MORE: dict[str, Callable[[ast.AST], bool]] = {
    "adds a try/except": _catches,
    "puts a default in place of what is missing": _supplies_default,
    "skips the work that failed": _skips,
}


def require_that_nothing_is_hidden(changes: Changes, site: Site) -> None:
    for what, matches in _NEVER_MORE.items():
        if len(_nodes(changes.values(), matches)) > len(_nodes(changes, matches)):
            raise Declined(f"it {what}")

    def is_check(node: ast.AST) -> bool:
        return isinstance(node, ast.Raise | ast.Assert)

    if len(_nodes(changes.values(), is_check)) < len(_nodes(changes, is_check)):
        raise Declined("it deletes a check")
    if _caught(changes.values()) != _caught(changes):
        raise Declined("it changes which exceptions are caught")
    if site.source in changes:
        _require_that_it_still_runs(site, changes[site.source])
    for old, new in changes.items():
        if len(_nodes([new], _is_work)) < len(_nodes([old], _is_work)):
            raise Declined("it deletes work instead of fixing it")


def _require_that_it_still_runs(site: Site, new: Source) -> None:
    """A check that failed stays as it is, and the failing statement gets no new condition around it."""
    statement, text = site.statement, ast.unparse(site.statement)

    def conditions(source: Source, node: ast.AST) -> list[str]:
        return [ast.unparse(outer.test) for outer in source.ancestors(node) if isinstance(outer, ast.If)]

    before = conditions(site.source, statement)
    kept = [
        conditions(new, node)
        for node in _nodes([new], lambda node: type(node) is type(statement))
        if ast.unparse(node) == text
    ]
    if isinstance(statement, ast.Raise | ast.Assert) and before not in kept:
        raise Declined("it loosens the check that failed")
    if kept and all(len(each) > len(before) for each in kept):
        raise Declined("it skips the statement that failed")


def _is_work(node: ast.AST) -> bool:
    return isinstance(node, ast.Return) or (
        isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant)
    )


def _caught(sources: Iterable[Source]) -> Counter[str]:
    handlers = (
        node for source in sources for node in ast.walk(source.tree) if isinstance(node, ast.ExceptHandler)
    )
    return Counter(ast.unparse(node.type) if node.type else "" for node in handlers)


def _nodes(sources: Iterable[Source], matches: Callable[[ast.AST], bool]) -> list[ast.AST]:
    return [node for source in sources for node in ast.walk(source.tree) if matches(node)]
