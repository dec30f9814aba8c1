"""Replaces the functions that patterns name with their wrappers."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from agentlog.capture.sources import locate
from agentlog.capture.tools.wrappers import is_wrapped, wrap
from agentlog_instrumentors.named_tools.patterns import Pattern, is_glob, matches

Owner = dict[str, Any] | type

_FUNCTIONS = (FunctionType, BuiltinFunctionType, type(functools.cache(len)))

# The frameworks' tool objects, and the fields and methods that may hold the program's function.
_TOOL_OBJECTS = {
    ("langchain_core.tools.base", "BaseTool"): ("func", "coroutine", "_run", "_arun"),
    ("crewai.tools.base_tool", "BaseTool"): ("func", "_run", "_arun"),
    ("crewai.tools.structured_tool", "CrewStructuredTool"): ("func",),
    ("smolagents.tools", "Tool"): ("forward",),
    ("pydantic_ai.tools", "Tool"): (),
    ("autogen_core.tools._base", "BaseTool"): (),
    ("dspy.adapters.types.tool", "Tool"): ("func",),
    ("llama_index.core.tools.types", "BaseTool"): (),
    ("agents.tool", "FunctionTool"): (),
}

_PYTESTS_OWN = ("test", "pytest_")


class Rebinder:
    def __init__(self, on_match: Callable[[Pattern], None]) -> None:
        self._on_match = on_match
        self._replaced: list[tuple[Owner, str, object, object]] = []

    def rebind(self, namespace: dict[str, Any], pattern: Pattern, *, is_loading: bool) -> None:
        """While a module loads, no other can yet hold its functions."""
        for owner, name, found in _candidates(namespace, pattern):
            function = _unwrap_method(found)
            self._on_match(pattern)
            if (held := _functions_in(found)) is not None:
                label = given if type(given := getattr(found, "name", None)) is str else name
                for holder, field, inner in held:
                    if not is_wrapped(_unwrap_method(inner)):
                        self._replace(holder, field, inner, wrap(inner, "tool", label))
                continue
            if is_wrapped(function):
                continue
            label = name if isinstance(owner, dict) else f"{owner.__name__}.{name}"
            wrapper = wrap(found, "tool", label)
            self._replace(owner, name, found, wrapper)
            if owner is namespace and not (is_loading and function.__module__ == namespace["__name__"]):
                # Pickle finds a function by name, and refuses it when that name leads to another.
                for other, alias in _references_to(found):
                    self._replace(other, alias, found, wrapper)

    def undo(self) -> None:
        while self._replaced:
            owner, name, original, wrapper = self._replaced.pop()
            if _members(owner).get(name) is wrapper:
                _bind(owner, name, original)

    def _replace(self, owner: Owner, name: str, original: object, wrapper: object) -> None:
        _bind(owner, name, wrapper)
        self._replaced.append((owner, name, original, wrapper))


def _candidates(namespace: dict[str, Any], pattern: Pattern) -> Iterator[tuple[Owner, str, Any]]:
    def walk(owner: Owner, path: tuple[str, ...]) -> Iterator[tuple[Owner, str, Any]]:
        for name, found in _named(owner, path[0]):
            kind = type(_unwrap_method(found))
            is_wanted = issubclass(kind, type) if path[1:] else kind in _FUNCTIONS
            if not path[1:] and (held := _functions_in(found)) is not None:
                if not held and issubclass(kind, type):
                    continue  # The framework's own class.
                if owner is not namespace or all(
                    _belongs(_unwrap_method(each), namespace, path[0]) for _, _, each in held
                ):
                    yield owner, name, found
                continue
            if not is_wanted or (owner is namespace and not _belongs(found, namespace, path[0])):
                continue
            if path[1:]:
                yield from walk(found, path[1:])
            else:
                yield owner, name, found

    return walk(namespace, pattern.path)


def _functions_in(found: Any) -> list[tuple[Owner, str, Any]] | None:
    """None unless it is a framework's tool, or a class of them."""
    is_class = issubclass(type(found), type)
    kinds = (found if is_class else type(found)).__mro__
    for base in kinds:
        if (fields := _TOOL_OBJECTS.get((str(base.__module__), base.__name__))) is not None:
            holders: list[Owner] = [*([] if is_class else [vars(found)]), *kinds]
            nearest = (
                (next((each for each in holders if name in _members(each)), None), name) for name in fields
            )
            held = [(holder, name, _members(holder)[name]) for holder, name in nearest if holder is not None]
            return [each for each in held if _is_the_programs(_unwrap_method(each[2]), base)]
    return None


def _is_the_programs(function: object, framework: type) -> bool:
    package = framework.__module__.partition(".")[0]
    return type(function) is FunctionType and str(function.__module__).partition(".")[0] != package


def _named(owner: Owner, glob: str) -> list[tuple[str, Any]]:
    members = _members(owner)
    if is_glob(glob):
        return [(name, found) for name, found in list(members.items()) if matches(str(name), glob)]
    inherited = [] if isinstance(owner, dict) else map(_members, owner.__mro__)
    return [(glob, each[glob]) for each in (members, *inherited) if glob in each][:1]


def _belongs(found: Any, namespace: dict[str, Any], glob: str) -> bool:
    """A wildcard leaves out what a module merely imported, unless it was plainly meant."""
    if is_glob(glob) and "@pytest_ar" in namespace and found.__name__.lower().startswith(_PYTESTS_OWN):
        return False
    home, here = str(found.__module__), namespace["__name__"]
    if not is_glob(glob) or home == here or home.startswith(f"{here}."):
        return True
    file = getattr(sys.modules.get(home), "__file__", None)
    return glob != "*" and isinstance(file, str) and locate(file)[1]


def _references_to(function: object) -> Iterator[tuple[dict[str, Any], str]]:
    for module in list(sys.modules.values()):
        # Exact modules only: looking into a lazy one would load it.
        if type(module) is ModuleType and not vars(module).get("__name__", "").startswith("agentlog"):
            yield from (
                (vars(module), name) for name, value in vars(module).copy().items() if value is function
            )


def _unwrap_method(found: Any) -> Any:
    return found.__func__ if type(found) in (staticmethod, classmethod) else found


def _members(owner: Owner) -> Any:
    return owner if isinstance(owner, dict) else vars(owner)


def _bind(owner: Owner, name: str, value: object) -> None:
    if isinstance(owner, dict):
        owner[name] = value
    else:
        type.__setattr__(owner, name, value)
