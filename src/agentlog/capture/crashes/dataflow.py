"""Which calls a frame's values come from, as far as its source tells. Nothing is run."""

from __future__ import annotations

import ast
import builtins
import functools
import sys
from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import pairwise

from agentlog.capture.crashes.bindings import (
    Binding,
    Function,
    Scope,
    ancestors,
    bindings_in,
    key_of,
    last_name,
    parameters_of,
    reaching,
    scopes_of,
)
from agentlog.capture.crashes.statements import Statement
from agentlog.journal.records import ENVIRONMENT, Flow
from agentlog.values import redact_text

MAX_NODES = 150
MAX_NAMES = 8
UNKNOWN = "?"
_MAX_DEPTH = 8
_PURE_MODULES = frozenset(("json", "math", "re", "statistics", "datetime", "decimal", "pathlib", "ast"))
_PURE_FUNCTIONS = frozenset(dir(builtins)) - {"next", "anext", "eval", "getattr", "globals", "vars", "super"}
_PURE_METHODS = frozenset(name for kind in (str, dict, list) for name in dir(kind))
_OF_A_REQUEST = ("messages", "input", "prompt", "contents", None)
_COLLECTS = ("list", "tuple", "sorted", "reversed")

Calls = tuple[ast.Call | None, ...]
"""The call by which each function on the way was entered, innermost first; None where it is not known."""


class _Tie(IntEnum):
    """How the value stands to the expression being read."""

    SAME = 0
    COMPUTED = 1
    PICKED = 2
    """A part of it, so that of several things that went into it, only some count."""
    LOOSE = 3


def flows(
    statements: tuple[Statement, ...], variables: tuple[str, ...], model_of: Callable[[ast.expr], str | None]
) -> dict[str, Flow]:
    """For the first statement's values, and under "" for itself. The other statements are its callers'."""
    found, unknown = _flows(statements, variables, ())
    models = tuple((node, name) for node in unknown if (name := model_of(node)))
    return _flows(statements, variables, models)[0] if models else found


@functools.lru_cache(maxsize=256)
def _flows(
    statements: tuple[Statement, ...], variables: tuple[str, ...], models: tuple[tuple[ast.expr, str], ...]
) -> tuple[dict[str, Flow], list[ast.expr]]:
    """With the expressions for a model's name that it met."""
    here, named = statements[0], dict(models)
    if here.node is None:
        return {}, []
    calls = tuple(_call_in(outer, inner) for inner, outer in pairwise(statements))
    mentions, found = dict(here.mentions), {}
    for name in variables:
        reader = _Reader(named)
        if name in mentions:
            reader.read(mentions[name], _Tie.SAME, calls)
        elif name.isidentifier():
            reader.variable(name, here.node, _Tie.SAME, calls)
        else:
            continue
        found[name] = reader.flow()
    inline = [last_name(node.func) for node in here.calls if last_name(node.func) not in _PURE_FUNCTIONS]
    reader = _Reader({})
    for node in here.calls if inline else ():
        reader.read(node, _Tie.SAME, calls)
    unread = [UNKNOWN] if reader.flow().unread or not inline else []
    found[""] = Flow(near=list(dict.fromkeys(filter(None, inline)))[:MAX_NAMES], unread=unread)
    return {name: flow for name, flow in found.items() if flow != Flow(unread=[UNKNOWN])}, [*named]


class _Reader:
    def __init__(self, models: dict[ast.expr, str]) -> None:
        """It adds to `models` the expressions whose value it lacks."""
        self._models = models
        self._ties: dict[str, _Tie] = {}
        self._unread: dict[str, None] = {}
        self._seen: set[object] = set()
        self._calls_around = 0

    def flow(self) -> Flow:
        def tied(*ties: _Tie) -> list[str]:
            return [name for name, tie in list(self._ties.items())[:MAX_NAMES] if tie in ties]

        is_vague = UNKNOWN in self._unread or len(self._ties) > MAX_NAMES
        return Flow(
            results=tied(_Tie.SAME),
            inputs=tied(_Tie.COMPUTED, _Tie.PICKED),
            near=tied(_Tie.LOOSE),
            unread=[UNKNOWN] if is_vague else list(self._unread),
        )

    def read(self, node: ast.AST, tie: _Tie, calls: Calls) -> None:
        if (node, tie, calls) in self._seen or isinstance(node, ast.Constant):
            return
        self._seen.add((node, tie, calls))
        if len(self._seen) > MAX_NODES or isinstance(node, ast.Lambda | ast.Yield | ast.YieldFrom):
            self._unread[UNKNOWN] = None
            return
        if key := key_of(node):
            self.variable(key, node, tie, calls)
            return
        parts: Sequence[ast.AST]
        match node:
            case ast.Attribute(value=ast.Name(id="os"), attr="environ"):
                self._note(ENVIRONMENT, _Tie.LOOSE)
                return
            case ast.Call(func=ast.Attribute(value=ast.Name(id="os"), attr="getenv"), args=parts):
                self._note(ENVIRONMENT, _Tie.LOOSE)
            case ast.Call():
                self._call(node, tie, calls)
                return
            case ast.Await(value=value) | ast.NamedExpr(value=value) | ast.Starred(value=value):
                parts = [value]
            case ast.ListComp(elt=value) | ast.SetComp(elt=value) | ast.GeneratorExp(elt=value):
                parts = [value]
            case ast.IfExp(body=body, orelse=orelse):
                parts = [body, orelse]
            case ast.BoolOp(values=values):
                parts = values
            case ast.Attribute(value=value):
                parts, tie = [value], max(tie, _Tie.PICKED)
            case ast.Subscript(value=value, slice=index):
                self.read(value, max(tie, _Tie.PICKED), calls)
                parts, tie = [index], _Tie.LOOSE
            case _:
                parts = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
                if isinstance(node, ast.List | ast.Dict | ast.Set):
                    self._unread[UNKNOWN] = None  # Any code may have put more into it.
                tie = _among(parts, tie)
        for part in parts:
            self.read(part, tie, calls)

    def variable(self, name: str, use: ast.AST, tie: _Tie, calls: Calls) -> None:
        scopes = scopes_of(use)
        if name.startswith("self.") or name in _shared(scopes[-1]):
            self._unread[UNKNOWN] = None  # Other code may have set it.
        for scope in scopes:
            if scope is scopes[0]:
                found, is_certain = reaching(scope, name, use)
            elif isinstance(scope, ast.ClassDef):
                found, is_certain = _on_self(scope, name), False
            else:
                found, is_certain = bindings_in(scope).get(name, []), False
            for binding in found:
                self._binding(binding, tie, calls if scope is scopes[0] else ())
            if not is_certain and isinstance(scope, Function | ast.Lambda) and name in parameters_of(scope):
                self._argument(scope, name, tie, calls if scope is scopes[0] else ())
                return
            is_bound = any(binding.how in ("is", "part", "declared") for binding in found)
            if is_certain or (is_bound and not name.startswith("self.")):
                return
        if name not in _PURE_FUNCTIONS:
            self._unread[UNKNOWN] = None

    def _binding(self, binding: Binding, tie: _Tie, calls: Calls) -> None:
        match binding.how:
            case "is":
                self.read(binding.value, tie, calls)
            case "part":
                self.read(binding.value, max(tie, _Tie.PICKED), calls)
            case "updated":
                self.read(binding.value, max(tie, _Tie.COMPUTED), calls)
            case "holds":
                self.read(binding.value, _Tie.LOOSE if tie is _Tie.PICKED else tie, calls)
            case "lent" if tie < _Tie.PICKED:
                pass  # A call can change a value's parts, but not which value it is.
            case _ if _module_of(binding) not in _PURE_MODULES:
                self._unread[UNKNOWN] = None

    def _call(self, call: ast.Call, tie: _Tie, calls: Calls) -> None:
        name = last_name(call.func)
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        declared = _declaration(call.func)
        if isinstance(call.func, ast.Attribute):
            owner = _declaration(call.func.value)
            is_pure = name in _PURE_METHODS or (owner is not None and _module_of(owner) in _PURE_MODULES)
            given.insert(0, call.func.value)
        else:
            is_pure = _module_of(declared) in _PURE_MODULES if declared else name in _PURE_FUNCTIONS
        # `Agent(model=…)` only names a model. It is called once the object is given to something else.
        is_built = name[:1].isupper()
        is_unused = is_built and not self._calls_around
        models = [one.value for one in call.keywords if one.arg == "model" and not is_unused]
        # A variable goes to many functions that only price or log the model.
        sends_a_request = is_built or any(one.arg in _OF_A_REQUEST for one in call.keywords)
        models = [one for one in models if sends_a_request or isinstance(one, ast.Constant)]
        # A model call's step is named after its model, and an MCP call's after its tool.
        for named in [*models, *(call.args[:1] if name == "call_tool" else ())]:
            self._note(redact_text(self._text_of(named, calls))[:100], max(tie, _Tie.COMPUTED))
        if not is_pure or (isinstance(call.func, ast.Attribute) and name in _PURE_METHODS):
            self._note(name, _Tie.LOOSE if is_pure else tie)
        function = declared.value if declared else None
        if isinstance(function, Function) and not function.decorator_list and len(calls) < _MAX_DEPTH:
            for returned in _returned(function):
                self.read(returned, tie, (call, *calls))
            return
        if not is_pure or not given:
            self._unread[name or UNKNOWN] = None
        if not (is_pure and name in _COLLECTS):
            tie = _among(given, max(tie, _Tie.PICKED) if name in ("get", "pop") else tie)
        is_a_use = not (is_built or is_pure)
        self._calls_around += is_a_use
        for part in given:
            self.read(part, tie, calls)
        self._calls_around -= is_a_use

    def _text_of(self, node: ast.expr, calls: Calls) -> str:
        """A helper's parameter stands for what its caller gave."""
        if isinstance(node, ast.Constant):
            return node.value if type(node.value) is str else ""
        scope, call = scopes_of(node)[0], calls[0] if calls else None
        known = self._models.setdefault(node, "")
        if not known and call and isinstance(scope, Function) and key_of(node) in parameters_of(scope):
            given = _given(scope, key_of(node), call)
            return self._text_of(given, calls[1:]) if isinstance(given, ast.expr) else ""
        return known

    def _note(self, name: str, tie: _Tie) -> None:
        if name:
            self._ties[name] = min(tie, self._ties.get(name, tie))

    def _argument(self, function: Function | ast.Lambda, name: str, tie: _Tie, calls: Calls) -> None:
        call = calls[0] if calls else None
        if call is None:
            # Another module may call it too, so the one call in this module is only a hint.
            self._unread[UNKNOWN] = None
            written = _calls_by_name(scopes_of(function)[-1]).get(_called_as(function), [])
            call, tie = (written[0] if len(written) == 1 else None), _Tie.LOOSE
        given = _given(function, name, call) if call else None
        if given is None:
            self._unread[UNKNOWN] = None
        else:
            self.read(given, tie, calls[1:])


def _among(parts: Sequence[ast.AST], tie: _Tie) -> _Tie:
    return _Tie.LOOSE if tie is _Tie.PICKED and len(parts) > 1 else max(tie, _Tie.COMPUTED)


def _declaration(node: ast.AST) -> Binding | None:
    """The one `def`, `class` or `import` that a name stands for."""
    for scope in scopes_of(node) if isinstance(node, ast.Name) else ():
        found = [one for one in bindings_in(scope).get(key_of(node), ()) if one.how != "lent"]
        if found and not isinstance(scope, ast.ClassDef):
            return found[0] if len(found) == 1 and found[0].how == "declared" else None
    return None


def _module_of(binding: Binding) -> str:
    if not isinstance(binding.value, ast.alias):
        return ""
    module = getattr(binding.statement, "module", None) or binding.value.name
    return module if module in sys.stdlib_module_names else ""


def _on_self(owner: ast.ClassDef, name: str) -> list[Binding]:
    methods = [node for node in owner.body if isinstance(node, Function) and name.startswith("self.")]
    return [binding for method in methods for binding in bindings_in(method).get(name, ())]


@functools.lru_cache(maxsize=256)
def _returned(function: Function) -> list[ast.AST]:
    own = (node for node in ast.walk(function) if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom))
    return [node.value for node in own if node.value and scopes_of(node)[0] is function]


@functools.lru_cache(maxsize=32)
def _shared(module: Scope) -> frozenset[str]:
    """Names that some function may rebind from within."""
    statements = (node for node in ast.walk(module) if isinstance(node, ast.Global | ast.Nonlocal))
    return frozenset(name for statement in statements for name in statement.names)


@functools.lru_cache(maxsize=32)
def _calls_by_name(module: Scope) -> dict[str, list[ast.Call]]:
    found: dict[str, list[ast.Call]] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.Call):
            found.setdefault(last_name(node.func), []).append(node)
    return found


def _called_as(function: Scope) -> str:
    name = getattr(function, "name", UNKNOWN)
    return getattr(next(ancestors(function)), "name", UNKNOWN) if name == "__init__" else name


def _call_in(caller: Statement, inner: Statement) -> ast.Call | None:
    name = _called_as(scopes_of(inner.node)[0]) if inner.node else UNKNOWN
    found = [call for call in caller.calls if last_name(call.func) == name]
    return found[0] if len(found) == 1 else None


def _given(function: Function | ast.Lambda, name: str, call: ast.Call) -> ast.AST | None:
    """The argument or the default that the parameter has in this call."""
    arguments = function.args
    names = [one.arg for one in (*arguments.posonlyargs, *arguments.args)]
    found: dict[str | None, ast.AST | None] = dict(zip(names[::-1], arguments.defaults[::-1], strict=False))
    found |= zip((one.arg for one in arguments.kwonlyargs), arguments.kw_defaults, strict=True)
    if names[:1] in (["self"], ["cls"]):
        found[names.pop(0)] = getattr(call.func, "value", None)
    found |= zip(names, call.args, strict=False)
    found |= {keyword.arg: keyword.value for keyword in call.keywords}
    is_spread = None in found or any(isinstance(argument, ast.Starred) for argument in call.args)
    return None if is_spread else found.get(name)
