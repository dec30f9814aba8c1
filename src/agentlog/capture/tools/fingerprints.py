"""A digest of a tool's source, with the program's own functions and constants that it names.

It is of the text, not the bytecode, so that it holds in another folder and under another Python.
"""

from __future__ import annotations

import functools
import inspect
import zlib
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from agentlog import settings
from agentlog.capture.source_files import source_lines
from agentlog.capture.sources import locate
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.faults import contained
from agentlog.journal.records import Fact

MAX_FUNCTIONS = 40
MAX_TOOLS = 10_000


def note(session: OpenSession, name: str, function: object, *, by_framework: bool = False) -> str:
    """The tool's fingerprint, journalled the first time. It is empty where there is no source."""
    known, key = recorder.state.tool_fingerprints, (name, _identity(function))
    if (found := known.get(key)) is None:
        found = ""
        if len(known) < MAX_TOOLS:
            with contained("taking a tool's fingerprint"):
                known[key] = found
                if not settings.current().shapes_only:
                    found = known[key] = fingerprint(function)
                    value = {"name": name, "code": found} | ({"framework": True} if by_framework else {})
                    session.write(Fact(name="tool", value=value))
    return found


def fingerprint(tool: object) -> str:
    functions = list(filter(None, [_function(tool)]))
    lines: list[str] = []
    for function in functions:
        code = function.__code__
        source = source_lines(code.co_filename)
        last = max(line or 0 for each in _nested(code) for _, _, line in each.co_lines())
        lines += _block(source, code.co_firstlineno - 1, last)
        names = sorted({name for each in _nested(code) for name in each.co_names})
        for namespace in _namespaces(function, names):
            for name in filter(namespace.__contains__, names):
                if (named := _function(namespace[name])) is None:
                    lines += _assignment(namespace, name)
                elif locate(named.__code__.co_filename)[1] and named not in functions:
                    functions += [named][: MAX_FUNCTIONS - len(functions)]
    return f"{zlib.crc32(''.join(lines).encode(errors='replace')):08x}" if lines else ""


def _identity(function: object) -> int:
    """Closures that are made again and again share their code."""
    return id(function.__code__ if type(function) is FunctionType else type(function))


def _function(value: Any) -> FunctionType | None:
    """Beneath decorators, without running any code of the value's."""
    found = None
    for _ in range(MAX_FUNCTIONS):
        if type(value) is FunctionType:
            found, value = value, vars(value).get("__wrapped__")
        elif type(value) is functools.partial:
            value = value.func
        elif type(value).__name__ in ("method", "staticmethod", "classmethod"):
            value = value.__func__
        elif callable(value) and not issubclass(type(value), type):
            inner = inspect.getattr_static(value, "__wrapped__", None)
            value = vars(type(value)).get("__call__") if inner is None else inner
        else:
            break
    return found


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _nested(constant)


def _namespaces(function: FunctionType, names: list[str]) -> Iterator[Any]:
    """Its module, its class, and the program's own modules that it names."""
    scope = function.__globals__
    yield scope
    if issubclass(type(owner := scope.get(function.__qualname__.partition(".")[0])), type):
        yield vars(owner)
    for module in map(scope.get, names):
        if type(module) is ModuleType and locate(vars(module).get("__file__") or "<built-in>")[1]:
            yield vars(module)


def _assignment(namespace: Any, name: str) -> list[str]:
    source = source_lines(namespace.get("__file__") or "")
    starts = (at for at, line in enumerate(source) if line.startswith((f"{name} =", f"{name}=", f"{name}:")))
    return [line for start in starts for line in _block(source, start, start + 1)]


def _block(source: list[str], start: int, end: int) -> list[str]:
    """These lines and the deeper ones after them, less comment lines and blank ones."""

    def depth(line: str) -> int:
        return len(line) - len(line.lstrip())

    def is_code(line: str) -> bool:
        return line.lstrip()[:1] not in "#"

    while end < len(source) and (not is_code(source[end]) or depth(source[end]) > depth(source[start])):
        end += 1
    return [f"{line.rstrip()}\n" for line in source[start:end] if is_code(line)]
