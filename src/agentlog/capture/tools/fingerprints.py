"""A digest of a tool's source, with the program's own functions, classes and constants that it leads to.

It is of the text, not the bytecode, so that it holds in another folder and under another Python. It must be
the same whether or not other tools have run, so it follows definitions and never what a variable holds now.
"""

from __future__ import annotations

import functools
import inspect
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from agentlog import settings
from agentlog.capture.source_files import source_lines
from agentlog.capture.sources import locate
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.capture.tools import definitions
from agentlog.capture.tools.definitions import block
from agentlog.capture.tools.mutations import mutations
from agentlog.faults import contained
from agentlog.journal.records import Fact

MAX_FUNCTIONS = 40
MAX_FURTHER_FUNCTIONS = 200
MAX_TOOLS = 10_000

_OPTIONAL = re.compile(r"""\) *-> *["']?(?:(?:\w+\.)?Optional\[|None *\||[^:\n]*\| *None["']? *:)""")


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
                    if (own := _function(function)) and _is_own(own):
                        value |= mutations(own, source := _source(own))
                        value |= {"optional": True} if _OPTIONAL.search(_signature(source)) else {}
                        value |= {"coroutine": own.__name__} if inspect.iscoroutinefunction(own) else {}
                    session.write(Fact(name="tool", value=value))
    return found


def fingerprint(tool: object) -> str:
    """The digest of what it names directly, and after a `+` that of what lies behind classes and imports."""
    functions = list(filter(None, [_function(tool)]))
    lines: list[str] = []
    for function in functions:
        lines += _source(function)
        names = _names(function)
        for namespace in _namespaces(function, names):
            for name in filter(namespace.__contains__, names):
                if (named := _function(namespace[name])) is None:
                    lines += _assignment(namespace, name)
                elif _is_own(named) and named not in functions:
                    functions += [named][: MAX_FUNCTIONS - len(functions)]
    further = sorted(_Further(functions).lines.difference(lines)) if lines else []
    return "+".join(
        f"{zlib.crc32(''.join(each).encode(errors='replace')):08x}" for each in (lines, further) if each
    )


def has_changed(recorded: list[str] | None, now: str) -> bool:
    """A recording of 0.1.0 has only the first digest."""
    return bool(recorded and now and all(recorded) and {now, now.partition("+")[0]}.isdisjoint(recorded))


class _Further:
    """Of a class, only members that the reached code names count, since the rest may be the whole agent."""

    def __init__(self, functions: list[FunctionType]) -> None:
        self.lines: set[str] = set()
        self._functions = list(filter(_is_own, functions))
        self._members: dict[str, list[Any]] = {}
        self._names: set[str] = set()
        self._seen: set[object] = set()
        for function in self._functions:
            self._read(function)
            for name in sorted(one for one in self._members if one in self._names or one.endswith("__")):
                for member in self._members.pop(name):
                    self._add(member)

    def _read(self, function: FunctionType) -> None:
        scope, names, source = function.__globals__, _names(function), _source(function)
        text = "".join(source)
        # An annotation is not in the bytecode, and is all that says what an argument is.
        for word in (function.__qualname__.partition(".")[0], *re.findall(r"\b[A-Z]\w+", text)):
            if issubclass(type(scope.get(word)), type):
                self._add(scope[word])
        self._follow(scope, names)
        for cell in function.__closure__ or ():
            try:
                self._add(cell.cell_contents)
                self._add(type(cell.cell_contents))
            except ValueError:  # Not assigned yet.
                continue
        for module, name, _ in definitions.imports(text, scope.get("__package__")):
            self.lines.update(definitions.unloaded(module, [name] if name else [], names))

    def _follow(self, scope: dict[str, Any], names: Iterable[str]) -> None:
        self._names.update(names := tuple(names))
        for name in filter(scope.__contains__, names):
            value = scope[name]
            if type(value) is ModuleType:
                if _is_own_module(value) and self._is_new((value, names)):
                    self._follow(vars(value), names)
            elif self._is_new((id(scope), name)):
                self._define(scope, name)

    def _define(self, scope: dict[str, Any], name: str) -> None:
        if assigned := _assignment(scope, name):
            self.lines.update(assigned)
            self._follow(scope, definitions.words(assigned))
        elif not self._add(scope[name]):
            text = "".join(source_lines(scope.get("__file__") or ""))
            for module, original, alias in definitions.imports(text, scope.get("__package__")):
                if alias in (name, "*") and original and _is_own_module(origin := sys.modules.get(module)):
                    self._follow(vars(origin), [name if alias == "*" else original])

    def _add(self, value: Any) -> bool:
        """Whether it is a class or a function."""
        if issubclass(type(value), type):
            for kind in value.__mro__:
                module = sys.modules.get(str(vars(kind).get("__module__")))
                if _is_own_module(module) and self._is_new(id(kind)):
                    self._add_class(kind, vars(module))
            return True
        if type(value) in (property, functools.cached_property):
            value = value.fget if type(value) is property else value.func
        function = _function(value)
        is_new = function and _is_own(function) and function not in self._functions
        if function and is_new and len(self._functions) < MAX_FURTHER_FUNCTIONS:
            self._functions.append(function)
            self.lines.add("".join(_source(function)))
        return function is not None

    def _add_class(self, kind: type, scope: dict[str, Any]) -> None:
        source = source_lines(scope.get("__file__") or "")
        self.lines.update(fields := definitions.class_fields(source, kind.__name__))
        self._follow(scope, definitions.words(fields))
        # Not the methods that Python or a library made, which differ between their versions.
        for name in vars(kind).keys() & re.findall(r"def (\w+)", "".join(source)):
            self._members.setdefault(name, []).append(vars(kind)[name])

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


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


def _is_own(function: FunctionType) -> bool:
    return locate(function.__code__.co_filename)[1]


def _is_own_module(module: object) -> bool:
    """A folder with no `__init__.py` has no file, and its modules speak for themselves."""
    if type(module) is not ModuleType:
        return False
    file = vars(module).get("__file__")
    return locate(file)[1] if file else "__path__" in vars(module)


def _source(function: FunctionType) -> list[str]:
    code = function.__code__
    last = max(line or 0 for each in _nested(code) for _, _, line in each.co_lines())
    return block(source_lines(code.co_filename), code.co_firstlineno - 1, last)


def _signature(source: list[str]) -> str:
    return "".join("".join(source).partition(":\n")[:2])


def _names(function: FunctionType) -> list[str]:
    return sorted({name for each in _nested(function.__code__) for name in each.co_names})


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
    return definitions.starting_with(source, (f"{name} =", f"{name}=", f"{name}:"))
