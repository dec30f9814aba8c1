"""Where a function or a module gives its variables their values, read from its syntax tree."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = Function | ast.Lambda | ast.ClassDef | ast.Module

How = Literal["is", "part", "updated", "holds", "lent", "declared", "unknown"]
"""The variable is `value`, or a part of it, was updated with it, holds it, or was lent to that call."""

_ADDS_AN_ITEM = ("append", "appendleft", "add", "put", "put_nowait", "insert", "extend", "update")


@dataclass(frozen=True, slots=True)
class Binding:
    how: How
    value: ast.AST
    statement: ast.stmt


def ancestors(node: ast.AST) -> Iterator[ast.AST]:
    """Innermost first. `executing` gives each node its parent."""
    while (parent := getattr(node, "parent", None)) is not None:
        yield (node := parent)


def scopes_of(node: ast.AST) -> list[Scope]:
    return [outer for outer in ancestors(node) if isinstance(outer, Scope)]


def parameters_of(function: Function | ast.Lambda) -> Iterator[str]:
    return (node.arg for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg))


def last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def key_of(node: ast.AST) -> str:
    """A variable's name, or that of an attribute of `self`; else empty."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return f"self.{name}"
    return ""


def reaching(scope: Scope, name: str, use: ast.AST) -> tuple[list[Binding], bool]:
    """The bindings that may be in force at `use`, the latest first, and whether one of them must be."""
    around = {use, *ancestors(use)}
    loops = {outer for outer in around if isinstance(outer, ast.For | ast.AsyncFor | ast.While)}
    found = []
    for binding in reversed(bindings_in(scope).get(name, ())):
        statement = binding.statement
        if statement in around and not hasattr(statement, "body") and binding.how != "lent":
            is_earlier = not isinstance(statement, ast.Assign | ast.AugAssign) or _is_inline(binding)
        else:
            is_earlier = statement.lineno <= getattr(use, "lineno", 0)
        if is_earlier or not loops.isdisjoint(ancestors(statement)):
            found.append(binding)
        if is_earlier and binding.how in ("is", "part") and _is_certain(statement, use, around):
            return found, True
    return found, False


@functools.lru_cache(maxsize=256)
def bindings_in(scope: Scope) -> dict[str, list[Binding]]:
    """In the order of the source. Nested functions and classes have their own."""
    found: dict[str, list[Binding]] = {}
    body = scope.body if isinstance(scope.body, list) else []
    stack: list[tuple[ast.AST, ast.stmt]] = [(statement, statement) for statement in reversed(body)]
    while stack:
        node, statement = stack.pop()
        statement = node if isinstance(node, ast.stmt) else statement
        for name, how, value in _bound_by(node):
            found.setdefault(name, []).append(Binding(how, value, statement))
        if not isinstance(node, Scope):
            stack += [(child, statement) for child in ast.iter_child_nodes(node)][::-1]
    found.pop("", None)
    return found


def _is_inline(binding: Binding) -> bool:
    return isinstance(getattr(binding.value, "parent", None), ast.comprehension | ast.NamedExpr)


def _is_certain(statement: ast.stmt, use: ast.AST, around: set[ast.AST]) -> bool:
    """Whether nothing gets to `use` without running the statement."""
    if isinstance(statement, ast.For | ast.AsyncFor):
        return statement in around and statement is not use
    parent = getattr(statement, "parent", None)
    blocks = (getattr(parent, field, ()) for field in ("body", "orelse", "finalbody"))
    is_before = any(statement in block and not around.isdisjoint(block) for block in blocks)
    return is_before and isinstance(statement, ast.Assign | ast.AnnAssign)


def _bound_by(node: ast.AST) -> Iterator[tuple[str, How, ast.AST]]:
    match node:
        case ast.Assign(targets=targets, value=value):
            for target in targets:
                yield from _assigned(target, "is", value)
        case (
            ast.AnnAssign(target=target, value=ast.AST() as value) | ast.NamedExpr(target=target, value=value)
        ):
            yield from _assigned(target, "is", value)
        case ast.AugAssign(target=target, value=value):
            yield from _assigned(target, "updated", value)
        case ast.For(target=target, iter=value) | ast.AsyncFor(target=target, iter=value):
            yield from _assigned(target, "is", value)
        case ast.comprehension(target=target, iter=value):
            yield from _assigned(target, "is", value)
        case ast.withitem(optional_vars=ast.AST() as target, context_expr=value):
            yield from _assigned(target, "part", value)
        case ast.Expr(value=ast.Call() as call) | ast.Expr(value=ast.Await(value=ast.Call() as call)):
            if isinstance(call.func, ast.Attribute) and call.func.attr in _ADDS_AN_ITEM:
                yield from ((key_of(call.func.value), "holds", item) for item in call.args[-1:])
            else:
                lent = [getattr(call.func, "value", call), *call.args, *(one.value for one in call.keywords)]
                yield from ((key_of(argument), "lent", call) for argument in lent)
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name, "declared", node
        case ast.alias(name=name, asname=alias):
            yield alias or name.partition(".")[0], "declared", node
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            yield name, "unknown", node
        case ast.Global(names=names) | ast.Nonlocal(names=names):
            yield from ((name, "unknown", node) for name in names)


def _items_of(value: ast.AST) -> list[ast.expr]:
    """Where the source has an expression for each. `gather` keeps the order of its arguments."""
    match value:
        case ast.Tuple(elts=items):
            return items
        case ast.Await(value=ast.Call(func=function, args=items)) if last_name(function) == "gather":
            return items
    return []


def _assigned(target: ast.AST, how: How, value: ast.AST) -> Iterator[tuple[str, How, ast.AST]]:
    if key := key_of(target):
        yield key, how, value
    elif isinstance(target, ast.Tuple | ast.List):
        is_assignment = isinstance(getattr(target, "parent", None), ast.Assign)
        items = _items_of(value) if is_assignment else []
        if len(items) == len(target.elts) and not any(isinstance(one, ast.Starred) for one in items):
            for each, item in zip(target.elts, items, strict=True):
                yield from _assigned(each, how, item)
        else:
            for each in target.elts:
                yield from _assigned(each, "part", value)
    elif isinstance(target, ast.Starred):
        yield from _assigned(target.value, "part", value)
    elif isinstance(target, ast.Subscript | ast.Attribute):
        yield from _assigned(target.value, "holds", value)
