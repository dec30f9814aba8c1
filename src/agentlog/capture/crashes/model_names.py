"""The model that a call in the source names. Programs mostly keep it in a constant, a setting or a field."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from contextlib import suppress

from pure_eval import CannotEval, Evaluator

from agentlog import settings
from agentlog.capture.crashes.bindings import Function, Scope, bindings_in, key_of, parameters_of, scopes_of


def model_named_by(
    node: ast.expr, statement: ast.stmt, variables: Mapping[str, object], shared: Mapping[str, object]
) -> str | None:
    """`variables` are of the frame that is at `statement`, and `shared` of its module. Nothing is run."""
    if settings.current().shapes_only or scopes_of(node)[-1] is not scopes_of(statement)[-1]:
        return None
    names = dict(shared)
    for name in {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}:
        owner, own_owner = _owner(name, node), _owner(name, statement)
        if _is_set_twice(node, name, owner):
            return None
        if owner is None:
            continue
        is_the_same_object = name == "self" and own_owner and scopes_of(owner)[0] is scopes_of(own_owner)[0]
        if name not in variables or not (owner is own_owner or is_the_same_object):
            return None
        names[name] = variables[name]
    with suppress(CannotEval, RuntimeError):
        value = Evaluator(names)[node]
        return value if type(value) is str else None
    return None


def _owner(name: str, use: ast.AST) -> Scope | None:
    """The function whose variable it is there; None for the module's."""
    functions = (scope for scope in scopes_of(use) if isinstance(scope, Function | ast.Lambda))
    return next((one for one in functions if _times_set(one, name)), None)


def _times_set(scope: Scope, name: str) -> int:
    is_given = isinstance(scope, Function | ast.Lambda) and name in parameters_of(scope)
    return is_given + sum(one.how in ("is", "part", "declared") for one in bindings_in(scope).get(name, ()))


def _is_set_twice(node: ast.expr, name: str, owner: Scope | None) -> bool:
    """Then it may have named another model at the time of the call, as before a fallback."""
    if name != "self" or owner is None:
        return _times_set(owner or scopes_of(node)[-1], name) > 1
    methods = (one for one in ast.iter_child_nodes(scopes_of(owner)[0]) if isinstance(one, Function))
    return sum(_times_set(method, key_of(node)) for method in methods) > 1
