"""An attribute, a name or a keyword argument that was not there."""

from __future__ import annotations

import ast
import re
import sys

from agentlog.replay.fix.crash import Crash, Proposal, cited
from agentlog.replay.fix.similar_names import is_plural_of, near_miss
from agentlog.replay.fix.sites import called_name
from agentlog.replay.fix.source import Declined, Edit, binds

# Modules whose names programs also give to their own variables, or to a class imported from them.
_AMBIGUOUS_MODULES = (
    "code", "token", "email", "queue", "select", "array", "signal", "test", "parser", "trace", "profile",
    "resource", "platform", "site", "string", "stat", "numbers", "types", "keyword", "calendar", "locale",
    "cmd", "html", "this", "datetime", "copy", "glob",
)  # fmt: skip
_OF_COLLECTIONS = (
    "len",
    "sum",
    "min",
    "max",
    "sorted",
    "enumerate",
    "zip",
    "list",
    "set",
    "any",
    "all",
    "join",
)


def near_miss_attribute(crash: Crash) -> Proposal | None:
    missing = crash.says("AttributeError", r"has no attribute '(\w+)'")
    if not missing or "'NoneType'" in crash.error.message:
        return None
    site, node = crash.site, crash.site.node
    if not isinstance(node, ast.Attribute) or node.attr != missing[1]:
        return None
    held = site.value(node.value)
    columns = held.keys if held.type != "dict" else []
    existing = [name for name in (*crash.error.candidates, *columns) if str(name).isidentifier()]
    is_own = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
    meant = near_miss(node.attr, (name for name in existing if is_own or not name.startswith("_")))
    if meant is None:
        return None
    for source in crash.sources:
        for other in ast.walk(source.tree):
            is_set = (
                isinstance(other, ast.Attribute)
                and isinstance(other.ctx, ast.Store)
                and other.attr == node.attr
            )
            if is_set and not isinstance(source.parents[other], ast.AugAssign):
                raise Declined(f"{source.path} sets `{node.attr}` itself, but not yet on this object")
    if getattr(site.scope, "name", None) == meant and is_own:
        raise Declined(f"`{meant}` is the method that failed, which would then call itself")
    ends = [site.source.extent(twin)[1] for twin in site.same_expressions(node)]
    return Proposal(
        [Edit(site.source, end - len(node.attr), end, meant) for end in ends],
        f"{site.shown(node.value)} has no `{node.attr}`. Of what it has, only `{meant}` is close.",
    )


def key_as_attribute(crash: Crash) -> Proposal | None:
    if not crash.says("AttributeError", r"^'dict' object has no attribute") or not crash.is_direct:
        return None
    site, node = crash.site, crash.site.node
    if not isinstance(node, ast.Attribute) or node.attr not in (held := site.value(node.value)).keys:
        return None
    edits = []
    for twin in site.same_expressions(node.value):
        at, inner = twin, held
        while isinstance(use := site.source.parents[at], ast.Attribute) and inner.type == "dict":
            if use.attr not in inner.keys or hasattr(dict, use.attr):
                break
            end = site.source.extent(use)[1]
            dot = site.source.text.rindex(".", 0, end)
            edits.append(Edit(site.source, dot, end, f"[{site.source.quoted(use.attr, use)}]"))
            at, inner = use, site.value(use)
    return Proposal(edits, f"{site.shown(node.value)} is a dict, with the keys {cited(held.keys)}.")


def attribute_as_key(crash: Crash) -> Proposal | None:
    if not crash.says("TypeError", r"object is not subscriptable|^tuple indices must be integers"):
        return None
    site, node = crash.site, crash.site.node
    if not isinstance(node, ast.Subscript) or not crash.is_direct:
        return None
    held = site.value(node.value)
    if held.type == "dict" or site.value(node.slice).data not in held.keys:
        return None
    edits = []
    for twin in site.same_expressions(node.value):
        # A snapshot's plain form cannot tell an object within from a dict, so the tagged one is walked.
        recorded = site.values.get(ast.unparse(twin))
        at, data = twin, recorded.data if recorded else None
        while isinstance(use := site.source.parents[at], ast.Subscript) and use.value is at:
            key = use.slice.value if isinstance(use.slice, ast.Constant) else None
            fields = data["v"] if type(data) is dict and data.get("$") in ("record", "model") else {}
            if (
                type(key) is str
                and key.isidentifier()
                and (key in fields or (at is twin and key in held.keys))
            ):
                start = site.source.text.rindex("[", 0, site.source.extent(use.slice)[0])
                edits.append(Edit(site.source, start, site.source.extent(use)[1], f".{key}"))
                data = fields.get(key)
            elif type(data) is list and type(key) is int and key < len(data):
                data = data[key]
            else:
                break
            at = use
    return Proposal(edits, f"{site.shown(node.value)} is a {held.type}, with the fields {cited(held.keys)}.")


def missing_import(crash: Crash) -> Proposal | None:
    if not crash.says("NameError", r"^name '\w+' is not defined"):
        return None
    source, node = crash.site.source, crash.site.node
    if not isinstance(node, ast.Name) or not isinstance(source.parents[node], ast.Attribute):
        return None
    if node.id not in sys.stdlib_module_names or node.id in _AMBIGUOUS_MODULES:
        return None
    return Proposal(
        source.importing(node.id), f"{source.path} uses the module `{node.id}` and never imports it."
    )


def near_miss_name(crash: Crash) -> Proposal | None:
    if not crash.says("NameError", r"^name '\w+' is not defined"):
        return None
    site, node = crash.site, crash.site.node
    if not isinstance(node, ast.Name) or not (meant := near_miss(node.id, crash.error.candidates)):
        return None
    if any(binds(other, node.id) for other in site.source.within(site.source.tree)):
        raise Declined(f"the program defines `{node.id}` itself, but not before this line")
    if is_plural_of(meant, node.id) and isinstance(site.source.parents[node], ast.Call | ast.FormattedValue):
        _require_use_as_a_whole(site.source.parents[node], node.id, meant)
    if meant.lower() == node.id.lower() and crash.definitions(meant) and meant[0] != node.id[0]:
        raise Declined(f"`{meant}` is a definition, and `{node.id}` may be meant as an instance of it")
    return Proposal(
        [site.source.replace(twin, meant) for twin in site.same_expressions(node)],
        f"There is no `{node.id}`. Of the names in scope, only `{meant}` is close.",
    )


def _require_use_as_a_whole(use: ast.AST, wanted: str, meant: str) -> None:
    """A call or a format takes a list as readily as an item, so a replay would not show the mistake."""
    if not (isinstance(use, ast.Call) and called_name(use) in _OF_COLLECTIONS):
        raise Declined(f"`{wanted}` may be meant as one of `{meant}`, and not as all of them")


def near_miss_keyword(crash: Crash) -> Proposal | None:
    said = crash.says("TypeError", r"([\w.]+)\(\) got an unexpected keyword argument '(\w+)'")
    said = said or crash.says("TypeError", r"^()'(\w+)' is an invalid keyword argument")
    if not said or not isinstance(call := crash.site.node, ast.Call):
        return None
    given = {keyword.arg: keyword for keyword in call.keywords}
    if said[2] not in given:
        return None
    function = said[1].removesuffix(".__init__").rpartition(".")[2] or called_name(call)
    accepted = re.findall(r"Did you mean '(\w+)'", crash.error.message)
    for _, definition in crash.definitions(function):
        accepted += _parameters(definition)
    if not (meant := near_miss(said[2], (name for name in accepted if name not in given))):
        return None
    start = crash.site.source.extent(given[said[2]])[0]
    return Proposal(
        [Edit(crash.site.source, start, start + len(said[2]), meant)],
        f"`{function}` takes no `{said[2]}`. Of its parameters, only `{meant}` is close.",
    )


def _parameters(definition: ast.AST) -> list[str]:
    match definition:
        case ast.FunctionDef(args=args) | ast.AsyncFunctionDef(args=args):
            return [each.arg for each in (*args.args, *args.kwonlyargs)]
        case ast.ClassDef(body=body):
            starters = [node for node in body if getattr(node, "name", "") == "__init__"]
            fields = [ast.unparse(node.target) for node in body if isinstance(node, ast.AnnAssign)]
            return _parameters(starters[0]) if starters else fields
    return []
