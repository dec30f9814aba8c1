"""JSON that is wrapped, not yet parsed or parsed already, and results that were never waited for."""

from __future__ import annotations

import ast
import re

from agentlog.replay.fix.crash import Crash, Proposal, cited, parsed
from agentlog.replay.fix.sites import Site, called_name, known
from agentlog.replay.fix.source import FUNCTIONS, Declined, Edit

_PARSERS = ("loads", "model_validate_json", "validate_json", "parse_raw")
_PARSERS_ARGUMENTS = ("s", "json_data", "data")
_NO_ANSWER = re.compile(
    r"(?i)\b(?:I (?:can.?t|cannot|won.t|will not)|(?:unable|not able) to"
    r"|(?:for|an) example|if (?:it|there) were)\b|\bwould (?:be|look like|answer):?\s*$"
)
_AS_IF_PARSED = (
    ("TypeError", r"^string indices must be integers| after \*\* must be a mapping, not str"),
    ("AttributeError", r"^'str' object has no attribute '(get|items|keys|values|pop)'"),
)


def wrapped_json(crash: Crash) -> Proposal | None:
    if crash.error.type != "JSONDecodeError" and not crash.says("ValidationError", "json_invalid"):
        return None
    site, call = crash.site, crash.site.node
    if not isinstance(call, ast.Call) or called_name(call) not in _PARSERS or not call.args:
        return None
    argument = call.args[0]
    if site.value(argument).type in ("bytes", "bytearray"):
        return None
    in_parser = [
        known(value)
        for name, value in crash.held(crash.error.frames[0]).items()
        if name in _PARSERS_ARGUMENTS
    ]
    text = next((one.data for one in (site.value(argument), *in_parser) if type(one.data) is str), None)
    if text is None:
        raise Declined(f"the text of {site.shown(argument)} is not in the record whole")
    opener, closer = _brackets(text)
    if _NO_ANSWER.search(text.partition(opener)[0]):
        raise Declined(
            f"the text {cited(text)} reads as a refusal or a supposition, so its JSON may be only an example"
        )
    if isinstance(argument, ast.Name):
        name, (first, last) = argument.id, (site.source.quoted(mark, call) for mark in (opener, closer))
        edits = site.source.follow(argument, f"[{name}.index({first}) : {name}.rindex({last}) + 1]")
    else:
        quote = site.source.quoted("", call)[0]
        search = f"re.search(r{quote}(?s)\\{opener}.*\\{closer}{quote}, "
        edits = [*site.source.importing("re"), *site.source.wrap(argument, search, ").group()")]
    around = "inside a code fence" if "```" in text else "among other text"
    return Proposal(
        edits,
        f"{site.shown(argument)} was {cited(text)}: valid JSON {around}. The patch parses from the first "
        f"{opener} to the last {closer}, so bare JSON still parses and text without any still raises.",
    )


def _brackets(text: str) -> tuple[str, str]:
    """Those of the one whole JSON value in the text."""
    for opener, closer in ("{}", "[]"):
        start, end = text.find(opener), text.rfind(closer) + 1
        data = parsed(text[start:end]) if 0 <= start < end else None
        outside = re.sub(r"\[[\w ,.-]+\]", "", text[:start] + text[end:])
        is_citation = (
            type(data) is list and len(data) < 2 and "```" not in text and '"' not in text[start:end]
        )
        if data is not None and not re.search(r"[][{}]", outside) and not is_citation:
            return opener, closer
    raise Declined(f"the text {cited(text)} does not hold exactly one whole JSON value")


def unparsed_json(crash: Crash) -> Proposal | None:
    if not any(crash.says(*way) for way in _AS_IF_PARSED) or not crash.is_direct:
        return None
    site = crash.site
    match site.node:
        case ast.Subscript(value=node) | ast.Attribute(value=node):
            pass
        case ast.Call(keywords=keywords) if len(spread := [one for one in keywords if one.arg is None]) == 1:
            node = spread[0].value
        case _:
            return None
    text = site.value(node).data
    if type(data := parsed(text)) is not dict:
        return None
    if isinstance(site.node, ast.Subscript) and site.value(site.node.slice).data not in list(data):
        raise Declined(f"{site.shown(node)} is JSON text, {cited(text)}, which also lacks that key")
    loops = (each for each in site.source.ancestors(node) if isinstance(each, ast.For | ast.ListComp))
    if isinstance(node, ast.Name) and any(_has_mixed_items(site, loop) for loop in loops):
        raise Declined(f"{site.shown(node)} is JSON text here, but other items are parsed already")
    uses = [twin for twin in site.same_expressions(node) if _is_used_as_a_dict(site, twin)]
    others = [
        twin
        for twin in site.same_expressions(node)
        if twin not in uses and isinstance(getattr(twin, "ctx", None), ast.Load)
    ]
    at, places = site, uses
    if (given := site.assigned(node)) is not None and not others:
        places = [given]
    elif (passed := _passed(crash, node)) is not None and not others:
        at, places = crash.callers[0], [passed]
    edits = [edit for place in places for edit in at.source.wrap(place, "json.loads(", ")")]
    reason = f"{site.shown(node)} was the JSON text {cited(text)}, and is used as if it had been parsed."
    return Proposal([*at.source.importing("json"), *edits], reason)


def _has_mixed_items(site: Site, loop: ast.For | ast.ListComp) -> bool:
    items = site.value(loop.iter if isinstance(loop, ast.For) else loop.generators[0].iter).data
    return type(items) is list and {str, dict} <= set(map(type, items))


def _is_used_as_a_dict(site: Site, node: ast.expr) -> bool:
    match site.source.parents[node]:
        case ast.Subscript(value=owner, slice=key):
            return owner is node and not isinstance(key, ast.Slice)
        case ast.Attribute(attr=name):
            return hasattr(dict, name)
        case ast.keyword(arg=None):
            return True
    return False


def _passed(crash: Crash, node: ast.expr) -> ast.expr | None:
    """The caller's argument for this parameter."""
    function, call = crash.site.scope, crash.callers[0].node if crash.callers else None
    if not (isinstance(node, ast.Name) and isinstance(function, FUNCTIONS) and isinstance(call, ast.Call)):
        return None
    names = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
    given = dict(zip(names, call.args, strict=False)) | {each.arg: each.value for each in call.keywords}
    is_plain = not any(isinstance(each, ast.Starred) for each in call.args)
    return given.get(node.id) if is_plain and called_name(call) == function.name else None


def parsed_twice(crash: Crash) -> Proposal | None:
    said = crash.says("TypeError", r"^the JSON object must be str, bytes or bytearray, not (dict|list)$")
    if not said or called_name(crash.site.node) != "loads":
        return None
    site = crash.site
    match site.node:
        case ast.Call(
            args=[ast.Name() | ast.Attribute() | ast.Subscript() | ast.Call() as argument], keywords=[]
        ):
            made_by = called_name(site.assigned(argument) or argument)
            if any(step.result and step.result.d.get("t") == "str" for step in site.calls_of(made_by)):
                raise Declined(f"`{made_by}` returns text at some times and a {said[1]} at others")
            edit = site.source.replace(site.node, site.source.text_of(argument))
            return Proposal([edit], f"{site.shown(argument)} is a {said[1]} already, and needs no parsing.")
    return None


def missing_await(crash: Crash) -> Proposal | None:
    if not re.match(r"'coroutine' object (is not subscriptable|has no attribute)", crash.error.message):
        return None
    site, node = crash.site, crash.site.node
    if not isinstance(node, ast.Subscript | ast.Attribute) or not isinstance(
        site.scope, ast.AsyncFunctionDef
    ):
        return None
    call = site.assigned(node.value) or node.value
    if not isinstance(call, ast.Call) or any(
        isinstance(site.source.parents[twin], ast.Await) for twin in site.same_expressions(node.value)
    ):
        return None
    start = site.source.extent(call)[0]
    edits = (
        site.source.wrap(call, "(await ", ")")
        if call is node.value
        else [Edit(site.source, start, start, "await ")]
    )
    return Proposal(edits, f"{site.shown(call)} gave a coroutine, which is used without being awaited.")
