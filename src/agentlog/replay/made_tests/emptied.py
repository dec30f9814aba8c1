"""Finds code that no longer does anything, and so cannot fail. That is no fix."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentlog.replay.script import Script

MODULE = "<module>"
_EXITS = ("exit", "quit", "sys.exit", "os._exit", "SystemExit")

Function = ast.FunctionDef | ast.AsyncFunctionDef


def emptied_code(script: Script, command: Sequence[str], project: Path) -> str | None:
    """The main script, or a function that the recorded failure passed through."""
    crash = script.crash or script.fixed
    places = [(place.file, place.function) for place in crash.places] if crash else []
    # An imported module may well be left with nothing but definitions.
    mains = [place for place in places[-1:] if place[1] == MODULE] + [(word, MODULE) for word in command[1:2]]
    functions = [place for place in places if place[1] != MODULE]
    for file, name in [*(() if script.alone else mains), *functions]:
        try:
            tree = ast.parse((project / file).read_bytes())
        except (OSError, SyntaxError, ValueError):
            continue
        bodies = [tree.body] if name == MODULE else [each.body for each in _named(tree, name.split("."))]
        is_the_test = script.test == "::".join([file, *name.split(".")])
        if (bodies or is_the_test) and all(map(_does_nothing, bodies)):
            return file if name == MODULE else f"{name} in {file}"
    return None


def _named(outer: ast.AST, path: list[str]) -> Iterator[Function]:
    first, *rest = (name for name in path if name != "<locals>")
    for node in ast.iter_child_nodes(outer):
        if not isinstance(node, Function | ast.ClassDef):
            yield from _named(node, path) if isinstance(node, ast.stmt) else ()
        elif node.name == first and rest:
            yield from _named(node, rest)
        elif node.name == first and isinstance(node, Function):
            yield node


def _does_nothing(body: list[ast.stmt]) -> bool:
    for statement in body:
        match statement:
            case ast.Return(value=None | ast.Constant(value=None)):
                return True
            case (
                ast.Expr(value=ast.Call(func=called, args=[] | [ast.Constant()]))
                | ast.Raise(exc=ast.Call(func=called, args=[] | [ast.Constant()]) | (ast.Name() as called))
            ) if ast.unparse(called) in _EXITS:
                return True
            case ast.If(body=inner, orelse=[]) if all(isinstance(each, ast.Pass) for each in inner):
                continue
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                continue
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                continue
            case ast.Import() | ast.ImportFrom() if len(body) > 1:
                continue  # A script that is one import runs that module.
            case _:
                return False
    return True
