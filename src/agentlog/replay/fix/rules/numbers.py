"""A number that arrived as text, or was joined to text."""

from __future__ import annotations

import ast
import re
from typing import Any

from agentlog.replay.fix.crash import Crash, Proposal, cited
from agentlog.replay.fix.similar_names import words
from agentlog.replay.fix.sites import Site, called_name
from agentlog.replay.fix.source import Declined

_NUMBER = re.compile(r"\s*[+-]?(0|[1-9][0-9]{0,14}|(?=\.[0-9]))(\.[0-9]+)?\s*")
_MIXED = (
    "unsupported operand|not supported between|can only concatenate str|can't multiply sequence"
    "|must be real number|bad operand type|doesn't define __round__|not all arguments converted"
)
_NEEDS_INTEGER = r"cannot be interpreted as an integer|indices must be integers"
_NUMERIC_CALLS = ("round", "abs", "range", "sqrt", "floor", "ceil", "log", "sleep", "divmod", "pow")
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
# One whole value does not show that the next will be whole too.
_MEASURES = {
    "price", "amount", "cost", "score", "rate", "ratio", "temp", "temperature", "weight", "total",
    "balance", "confidence", "rating", "threshold", "percent", "distance", "fee", "tax", "discount",
    "timeout", "value",
}  # fmt: skip


def number_as_text(crash: Crash) -> Proposal | None:
    needs_integer = crash.says("TypeError", _NEEDS_INTEGER)
    is_mixed = crash.says("TypeError", _MIXED) or crash.says("ValueError", r"^Unknown format code '[dfeg%]'")
    if not (needs_integer or is_mixed) or not crash.is_direct:
        return None
    site = crash.site
    if "Decimal" in crash.error.message or re.search(
        r"NoneType|'(list|dict|tuple|datetime\.\w+)'", crash.error.message
    ):
        return None
    if called_name(site.node) == "sum":
        return _summed(crash)
    operands = _operands(site.node)
    texts = [node for node in operands if site.value(node).type == "str"]
    if not texts or any(isinstance(node, ast.Constant) for node in texts):
        return None
    if "concatenate" in crash.error.message and not _NUMBER.fullmatch(str(site.value(texts[0]).data)):
        return None
    edits, said = [], []
    for node in texts:
        data = site.value(node).data
        is_whole = bool(needs_integer) or "code 'd'" in crash.error.message
        kind = _number_type(site, node, [data, *_others(crash, node)], is_whole=is_whole)
        said.append(f"{site.shown(node)} was the text {cited(data)}")
        for place in _places(site, node):
            edits += site.source.wrap(place, f"{kind}(", ")")
    return Proposal(edits, f"{' and '.join(said)}, where a number is needed.")


def number_joined_to_text(crash: Crash) -> Proposal | None:
    if not crash.says("TypeError", r'^can only concatenate str \(not "(int|float)"\)') or not crash.is_direct:
        return None
    site, node = crash.site, crash.site.node
    if not isinstance(node, ast.BinOp):
        return None
    before = node.left.right if isinstance(node.left, ast.BinOp) else node.left
    if not isinstance(before, ast.Constant) or _NUMBER.fullmatch(str(before.value)):
        return None
    numbers, at = [node.right], node
    while isinstance(outer := site.source.parents[at], ast.BinOp) and isinstance(outer.op, ast.Add):
        if site.value(outer.right).type in ("int", "float"):
            if numbers[-1] is at.right:
                raise Declined("two numbers follow the text, and they may be meant as a sum")
            numbers.append(outer.right)
        at = outer
    edits = [edit for number in numbers for edit in site.source.wrap(number, "str(", ")")]
    return Proposal(edits, f"{site.shown(node.right)} is a number, and is joined to {cited(before.value)}.")


def _operands(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp(left=left, right=right):
            return [left, right]
        case ast.Compare(left=left, ops=ops, comparators=rest) if isinstance(ops[0], _ORDERINGS):
            return [left, *rest]
        case ast.AugAssign(value=one) | ast.UnaryOp(op=ast.USub(), operand=one):
            return [one]
        case ast.FormattedValue(value=one, format_spec=ast.JoinedStr()):
            return [one]
        case ast.JoinedStr(values=pieces):
            return [
                one for piece in pieces for one in _operands(piece) if re.search(r"[dfeg%]'$", _spec(piece))
            ]
        case ast.Subscript(slice=ast.Slice(lower=lower, upper=upper)):
            return [bound for bound in (lower, upper) if bound]
        case ast.Subscript(slice=index):
            return [index]
        case ast.Call(args=args) if called_name(node) in (*_NUMERIC_CALLS, "min", "max"):
            return args
    return []


def _spec(piece: ast.AST) -> str:
    return (
        ast.unparse(piece.format_spec) if isinstance(piece, ast.FormattedValue) and piece.format_spec else ""
    )


def _places(site: Site, node: ast.expr) -> list[ast.expr]:
    """Where the variable is set, unless the function also uses it as text; else each use as a number."""
    uses = [
        twin for twin in site.same_expressions(node) if not isinstance(getattr(twin, "ctx", None), ast.Store)
    ]

    def is_numeric(use: ast.expr) -> bool:
        parent = site.source.parents[use]
        operands = _operands(parent)
        if isinstance(parent, ast.Subscript) or any(
            site.value(one).type == "str" for one in operands if isinstance(one, ast.Constant)
        ):
            return False
        return use in operands

    numeric = [use for use in uses if use is node or is_numeric(use)]
    harmless = (ast.Return, ast.FormattedValue, ast.Slice)
    rest = (site.source.parents[use] for use in uses if use not in numeric)
    if all(isinstance(parent, harmless) or called_name(parent) == "print" for parent in rest):
        given = site.assigned(node)
        if given is not None and not isinstance(given, ast.Constant):
            return [given]
    return numeric


def _summed(crash: Crash) -> Proposal | None:
    site = crash.site
    match site.node:
        case ast.Call(args=[ast.GeneratorExp(elt=item) | ast.ListComp(elt=item)]):
            if not isinstance(item, ast.Subscript | ast.Attribute) or not (seen := _others(crash, item)):
                return None
            edits = site.source.wrap(item, f"{_number_type(site, item, seen)}(", ")")
        case ast.Call(args=[item]):
            owner = (
                item.func.value
                if isinstance(item, ast.Call) and isinstance(item.func, ast.Attribute)
                else None
            )
            held = site.value(owner if owner and called_name(item) == "values" else item).data
            seen = list(held.values()) if type(held) is dict and owner else held
            if type(seen) is not list:
                return None
            edits = site.source.wrap(item, f"map({_number_type(site, item, seen)}, ", ")")
        case _:
            return None
    texts = [one for one in seen if type(one) is str]
    return Proposal(edits, f"{site.shown(item)} gave text to `sum`: {cited(texts[:5])}.") if texts else None


def _others(crash: Crash, node: ast.expr) -> list[Any]:
    """What the same field held in the other records, which the patched line will meet too."""
    match crash.site.assigned(node) or node:
        case ast.Subscript(slice=ast.Constant(value=key)) | ast.Attribute(attr=key):
            return [record[key] for record in crash.records() if key in record]
        case ast.Call() as call:
            return [step.result.data for step in crash.site.calls_of(called_name(call)) if step.result]
    return []


def _number_type(site: Site, node: ast.expr, seen: list[Any], *, is_whole: bool = False) -> str:
    for one in seen:
        if type(one) not in (int, float) and not (type(one) is str and _NUMBER.fullmatch(one)):
            raise Declined(f"{site.shown(node)} can be {cited(one)}, which is not plainly a number")
    has_fraction = any("." in str(one) for one in seen)
    if is_whole and has_fraction:
        raise Declined(f"{site.shown(node)} has a fraction, and a whole number is needed")
    is_measure = _MEASURES & {word.removesuffix("s") for word in words(re.sub(r"\W", " ", ast.unparse(node)))}
    return "float" if has_fraction or (is_measure and not is_whole) else "int"
