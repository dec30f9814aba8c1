"""A key or a column that was not there."""

from __future__ import annotations

import ast
import re
import string
from typing import Any

from agentlog.analysis.checks.obedience import in_its_schema
from agentlog.analysis.exchanges import reply_as_data, typed_answer, was_shown
from agentlog.journal.recording import Step
from agentlog.replay.fix.crash import Crash, Proposal, cited
from agentlog.replay.fix.similar_names import is_plural_of, near_miss
from agentlog.replay.fix.sites import NOTHING_KNOWN, UNKNOWN, Known, Site, called_name
from agentlog.replay.fix.source import Declined, Edit

_ENVELOPES = ("data", "result", "response", "output", "payload", "body")
_KEEPING_COLUMNS = (
    "groupby", "sort_values", "dropna", "fillna", "head", "tail", "copy", "query", "drop_duplicates",
)  # fmt: skip
_MISSING = (
    r"""^["']Column not found: (.+)["']$""",
    r"""^["']\[\\?'([^']+?)\\?'\] not (?:in index|found in axis)""",
    r"""None of \[(?:Index\(\[)?\\?'([^']+?)\\?'\]""",
    r"""^(?:Index\()?\['([^']+)'\]""",
    r"""^'(.+)'$""",
)
_NEWEST_STEPS = 50
_TIDYINGS = (("strip",), ("lower",), ("upper",), ("strip", "lower"), ("strip", "upper"))


def near_miss_key(crash: Crash) -> Proposal | None:
    if not (lookup := _literal_lookup(crash)):
        return None
    site, (owner, held, key, literal) = crash.site, lookup
    if (meant := near_miss(key, held.keys)) is None:
        return None
    _require_that_it_never_had(crash, owner, held, key)
    if any(meant == each.value for each in _keys_read(site, owner)) and site.frame.code.count(meant):
        raise Declined(f"the line reads both {key!r} and {meant!r}, so one is not a typo for the other")
    if is_plural_of(meant, key) and type(held.data) is dict and type(held.data[meant]) is list:
        _require_use_as_a_list(site, key, meant)
    literals = [literal, *(each for each in _keys_read(site, owner) if each.value == key)]
    return Proposal(
        [_respelled(site, each, meant) for each in literals],
        f"{site.shown(owner)} has no {key!r}. It has {cited(held.keys)}, of which only {meant!r} is close.",
    )


def key_in_an_envelope(crash: Crash) -> Proposal | None:
    if not (lookup := _literal_lookup(crash)) or type(lookup[1].data) is not dict:
        return None
    site, (owner, held, key, _) = crash.site, lookup
    holders = [name for name, inner in held.data.items() if type(inner) is dict and key in inner]
    if len(holders) != 1 or holders[0] not in _ENVELOPES:
        return None
    inner = held.data[holders[0]]
    _require_that_it_never_had(crash, owner, held, key)
    reads = [
        twin
        for twin in site.same_expressions(owner)
        if isinstance(parent := site.source.parents[twin], ast.Subscript)
        if isinstance(parent.slice, ast.Constant) and parent.slice.value in inner.keys() - held.data.keys()
    ]
    edits = [
        edit for at in reads for edit in site.source.follow(at, f"[{site.source.quoted(holders[0], at)}]")
    ]
    return Proposal(edits, f"{site.shown(owner)} was {cited(held.data)}: {key!r} is inside {holders[0]!r}.")


def untidy_key(crash: Crash) -> Proposal | None:
    """The key is data, and differs from one that exists only in case, outer spaces or being text."""
    if crash.error.type != "KeyError" or not crash.is_direct:
        return None
    site, node = crash.site, crash.site.node
    if not isinstance(node, ast.Subscript) or isinstance(node.slice, ast.Constant):
        return None
    key, held = site.value(node.slice).data, site.value(node.value)
    keys = held.keys if held.has_all_keys else []
    said = f"{site.shown(node.slice)} was {cited(key)}, and {site.shown(node.value)} has {cited(keys)}."
    if type(key) is int and str(key) in keys and all(type(each) is str for each in keys):
        return Proposal(site.source.wrap(node.slice, "str(", ")"), said)
    if type(key) is not str or not keys:
        return None
    if all(type(each) is int for each in keys) and key.strip() in map(str, keys):
        return Proposal(site.source.wrap(node.slice, "int(", ")"), said)

    def tidied(text: Any, methods: tuple[str, ...]) -> Any:
        for method in methods if type(text) is str else ():
            text = getattr(text, method)()
        return text

    for methods in _TIDYINGS:
        if tidied(key, methods) in keys and all(tidied(each, methods) == each for each in keys):
            suffix = "".join(f".{method}()" for method in methods)
            uses = [twin.slice for twin in site.same_expressions(node) if isinstance(twin, ast.Subscript)]
            return Proposal([edit for use in uses for edit in site.source.follow(use, suffix)], said)
    return None


def template_field(crash: Crash) -> Proposal | None:
    """`str.format` met a misspelt field, or took an example of JSON for one."""
    missing = crash.says("KeyError", r"(?s)^'(.+)'$")
    if not missing or not crash.is_direct:
        return None
    site, call = crash.site, crash.site.node
    if not (
        isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) and call.func.attr == "format"
    ):
        return None
    template = site.assigned(call.func.value, or_global=True) or call.func.value
    given = {keyword.arg: keyword for keyword in call.keywords}
    if (
        not isinstance(template, ast.Constant)
        or type(template.value) is not str
        or None in given
        or call.args
    ):
        return None
    text = site.source.text_of(template)
    if missing[1].isidentifier():
        used = {field for _, field, _, _ in string.Formatter().parse(template.value)}
        if not (spare := near_miss(missing[1], given.keys() - used)):
            return None
        start = site.source.extent(given[spare])[0]
        edit = Edit(site.source, start, start + len(spare), missing[1])
        return Proposal([edit], f"The template has the field {missing[1]!r}, and was given {spare!r}.")
    pieces = re.split(r"(\{\w+(?:![rsa])?(?::[<>^,.\d]*[dfs%]?)?\})", text)
    fields = {re.split(r"\W", piece)[1] for piece in pieces[1::2]}
    if '"' not in missing[1] or "{{" in text or fields != given.keys():
        return None
    pieces[::2] = [re.sub(r"[{}]", r"\g<0>\g<0>", piece) for piece in pieces[::2]]
    reason = (
        f"`format` took the JSON in the template, at {missing[1]}, for a field. Literal braces are doubled."
    )
    return Proposal([site.source.replace(template, "".join(pieces))], reason)


def _literal_lookup(crash: Crash) -> tuple[ast.expr, Known, str, ast.Constant] | None:
    """What was looked in, its value, the missing key, and where the program spells that key."""
    missing = next(filter(None, (crash.says("KeyError", pattern) for pattern in _MISSING)), None)
    if not missing:
        return None
    site, keys = crash.site, list[ast.AST]()
    match site.node:
        case ast.Subscript(value=owner, slice=index):
            keys = [index]
        case ast.Call(func=ast.Attribute(value=owner), args=args, keywords=keywords):
            keys = [*args, *keywords]
        case _:
            return None
    spelt = [site.assigned(node, or_global=True) or node for key in keys for node in ast.walk(key)]
    nodes = (node for each in spelt for node in (each, *getattr(each, "elts", ())))
    literals = {node for node in nodes if isinstance(node, ast.Constant) and node.value == missing[1]}
    owner, held = _holder(site, owner)
    is_plain_lookup = isinstance(site.node, ast.Subscript) or called_name(site.node) == "pop"
    if len(literals) != 1 or not held.keys or not (is_plain_lookup or held.type == "DataFrame"):
        return None
    return None if missing[1] in held.keys else (owner, held, missing[1], literals.pop())


def _holder(site: Site, owner: ast.expr) -> tuple[ast.expr, Known]:
    """Looks through what filters or groups a table, to the table."""
    if (held := site.value(owner)).keys:
        return owner, held
    match owner:
        case ast.Call(func=ast.Attribute(value=inner, attr=name)) if name in _KEEPING_COLUMNS:
            pass
        case ast.Attribute(value=inner, attr="loc" | "at" | "iloc"):
            pass
        case ast.Subscript(value=inner, slice=ast.Compare() | ast.BinOp() | ast.Constant(value=int())):
            pass
        case _:
            return owner, NOTHING_KNOWN
    table, held = _holder(site, inner)
    return (table, held) if held.type == "DataFrame" else (owner, NOTHING_KNOWN)


def _keys_read(site: Site, owner: ast.expr) -> list[ast.Constant]:
    parents = (site.source.parents[twin] for twin in site.same_expressions(owner))
    keys = (parent.slice for parent in parents if isinstance(parent, ast.Subscript))
    return [key for key in keys if isinstance(key, ast.Constant)]


def _require_that_it_never_had(crash: Crash, owner: ast.expr, held: Known, key: str) -> None:
    site = crash.site
    if not held.has_all_keys:
        raise Declined(f"not all the keys of {site.shown(owner)} were recorded")
    rest = set(map(str, held.keys))
    for call in (step for step in crash.steps[-_NEWEST_STEPS:] if step.tag == "llm"):
        is_its_reply = held.data in (reply_as_data(call), typed_answer(call))
        if is_its_reply and _was_asked_for(key, call) and not all(_was_asked_for(one, call) for one in rest):
            raise Declined(f"step {call.number} asked the model for {key!r}, so its reply is what is wrong")
    for record in crash.records():
        if key in record and 2 * len(rest & record.keys()) >= len(rest) - 1:
            like = list(record) if held.data is UNKNOWN else record
            raise Declined(
                f"other records do have {key!r}, such as {cited(like)}, so this one may be bad data"
            )
    for node in (node for source in crash.sources for node in ast.walk(source.tree)):
        match node:
            case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=name))]) if name == key:
                if node is not site.statement:
                    raise Declined(
                        f"the program sets {key!r} itself, on line {node.lineno}, but not before this"
                    )


def _was_asked_for(key: str, call: Step) -> bool:
    """In quotes, as an example or a schema has it."""
    return bool(in_its_schema(call, key)) or any(was_shown(call, f"{mark}{key}{mark}") for mark in "\"'`")


def _require_use_as_a_list(site: Site, key: str, meant: str) -> None:
    match site.source.parents[site.node]:
        case ast.For() | ast.comprehension() | ast.Starred() | ast.Subscript(slice=ast.Slice()):
            return
        case ast.Subscript(slice=ast.Constant(value=int())) | ast.Attribute(attr="append" | "extend"):
            return
        case ast.Assign(targets=[ast.Name(id=name)]) if name.endswith("s"):
            return
        case call if called_name(call) in (
            "len",
            "sum",
            "sorted",
            "join",
            "enumerate",
            "max",
            "min",
            "list",
            "set",
        ):
            return
    raise Declined(f"{meant!r} holds a list, and the program may expect one {key!r}")


def _respelled(site: Site, literal: ast.Constant, meant: str) -> Edit:
    quote = site.source.text_of(literal)[-1]
    is_simple = repr(meant)[1:-1] == meant and quote not in meant
    return site.source.replace(literal, quote + meant + quote if is_simple else repr(meant))
