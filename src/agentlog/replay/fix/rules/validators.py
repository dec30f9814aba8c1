"""A validator passed a value that a later check refused. The later check is right, and stays."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agentlog.replay.fix.crash import Crash, Proposal
from agentlog.replay.fix.sites import called_name, known
from agentlog.replay.fix.source import FUNCTIONS, Declined, Edit, Function, Source

_VALIDATOR = re.compile(r"(?i)valid|check|verif|ensure|guard|accept|allow|^is_|^in_|within|_ok$")
_SIGNS: dict[type, str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_HOLDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True, slots=True)
class Bound:
    """`subject sign limit` is so for a good value."""

    subject: ast.expr
    sign: str
    limit: ast.expr
    comparison: ast.Compare


def loose_validator(crash: Crash) -> Proposal | None:
    site = crash.site
    statement, parent = site.statement, site.source.parents[site.statement]
    if isinstance(statement, ast.Assert) and crash.error.type == "AssertionError":
        bounds = _bounds(statement.test, True)
    elif isinstance(statement, ast.Raise) and isinstance(parent, ast.If):
        bounds = _bounds(parent.test, statement not in parent.body)
    else:
        return None
    for bound in bounds:
        value, limit = site.value(bound.subject).data, site.value(bound.limit).data
        is_fixed = not re.search(r"[a-z]", ast.unparse(bound.limit)) and re.search(
            r"[a-z]", ast.unparse(bound.subject)
        )
        if is_fixed and {type(value), type(limit)} <= {int, float} and not _HOLDS[bound.sign](value, limit):
            return _tightened(crash, bound, value, limit)
    return None


def _tightened(crash: Crash, broken: Bound, value: float, limit: float) -> Proposal | None:
    found = []
    for name, (given, evidence) in _passed_by(crash, value).items():
        for source, function in crash.definitions(name):
            if isinstance(function, FUNCTIONS):
                subjects = _subjects(function, given, value)
                checks = _checks(function)
                bounds = [(bound, test, passes) for test, passes in checks for bound in _bounds(test, passes)]
                if bounds := [each for each in bounds if ast.unparse(each[0].subject) in subjects]:
                    found.append((source, function, bounds, evidence))
    if len(found) > 1:
        raise Declined(f"{' and '.join(each[1].name for each in found)} both let {value!r} pass")
    if not found:
        return None
    source, function, bounds, evidence = found[0]
    text = crash.site.source.text_of(broken.limit) if source is crash.site.source else repr(limit)
    same_side = [each for each in bounds if each[0].sign[0] == broken.sign[0]]
    if len(same_side) > 1:
        raise Declined(f"`{function.name}` has several bounds on that side")
    bound, test, passes = (same_side or bounds)[0]
    if same_side and isinstance(bound.limit, ast.Name | ast.Attribute) and ast.unparse(bound.limit) != text:
        raise Declined(
            f"`{ast.unparse(bound.limit)}` in `{function.name}` disagrees with {text}; either may be wrong"
        )
    edits = (_moved if same_side else _added)(source, bound, test, passes, broken.sign, text)
    reason = (
        f"{evidence}, but the check needs {crash.site.shown(broken.subject)} {broken.sign} {text}."
        f" The patch gives `{function.name}` that bound."
    )
    calls = [
        (one, node)
        for one in crash.sources
        for node in ast.walk(one.tree)
        if called_name(node) == function.name
    ]
    ignored = [(one, node) for one, node in calls if isinstance(one.parents[node], ast.Expr)]
    if ignored and not any(isinstance(node, ast.Raise | ast.Assert) for node in ast.walk(function)):
        where = f"{ignored[0][0].path}:{getattr(ignored[0][1], 'lineno', 0)}"
        reason += f" That is not enough by itself: {where} ignores its answer, and must act on it."
    return Proposal(edits, reason)


def _passed_by(crash: Crash, value: float) -> dict[str, tuple[dict[str | int, Any], str]]:
    """Each validator that was given the value and let it pass: its arguments, and how we know."""

    def holds(data: Any) -> bool:
        return any(
            type(one) is type(value) and one == value
            for one in (data.values() if type(data) is dict else [data])
        )

    found: dict[str, tuple[dict[str | int, Any], str]] = {}
    for site in (crash.site, *crash.callers):
        for call in site.source.within(site.scope):
            if (
                isinstance(call, ast.Call)
                and call.lineno <= site.line
                and _VALIDATOR.search(name := called_name(call))
            ):
                given: dict[str | int, Any] = {at: site.value(node).data for at, node in enumerate(call.args)}
                is_on_the_stack = any(frame.function.endswith(name) for frame in crash.error.frames)
                if any(map(holds, given.values())) and not is_on_the_stack:
                    found[name] = given, f"`{name}` was given {value!r} at {site.source.path}:{call.lineno}"
    for step in crash.steps:
        if step.status == "ok" and _VALIDATOR.search(name := step.name.rpartition(".")[2]):
            given = {key: known(argument).data for key, argument in step.args.items()}
            if any(map(holds, given.values())):
                found[name] = given, f"`{name}` passed {value!r} at step {step.number}"
                if step.result and step.result.data is False:
                    del found[name]
    return found


def _subjects(function: Function, given: dict[str | int, Any], value: float) -> set[str]:
    """The expressions in the validator that stand for the value."""
    names = [each.arg for each in function.args.args if each.arg not in ("self", "cls")]
    subjects = set()
    for key, data in given.items():
        name = key if isinstance(key, str) else "".join(names[key : key + 1])
        if type(data) is dict:
            for field in (field for field, one in data.items() if type(one) is type(value) and one == value):
                subjects |= {f"{name}[{field!r}]", f"{name}.{field}", f"{name}.get({field!r})"}
        elif data == value:
            subjects |= {name, f"float({name})"}
    for node in ast.walk(function):
        if isinstance(node, ast.Assign) and ast.unparse(node.value) in subjects:
            subjects.add(ast.unparse(node.targets[0]))
    return subjects


def _checks(function: Function) -> Iterator[tuple[ast.expr, bool]]:
    """Each condition, and whether a good value makes it true."""
    for node in ast.walk(function):
        match node:
            case ast.Return(value=ast.Dict(values=values) | ast.Tuple(elts=values)):
                yield from ((test, True) for test in values[:1])
            case ast.Return(value=ast.expr() as test) | ast.Assert(test=test):
                yield test, True
            case ast.Assign(targets=[ast.Name(id=name)], value=test) if re.fullmatch(
                r"(is_)?(ok|valid)", name
            ):
                yield test, True
            case ast.If(
                test=test, body=[*_, ast.Raise() | ast.Return(value=ast.Constant(value=False | None))]
            ):
                yield test, False
            case ast.If(test=test, body=[*_, ast.Return(value=ast.Constant(value=True))]):
                yield test, True


def _bounds(test: ast.expr, passes: bool) -> Iterator[Bound]:
    """What must be so for `test` to come out as `passes`, each comparison read from both of its sides."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            yield from _bounds(inner, not passes)
        case ast.BoolOp(op=op, values=values) if isinstance(op, ast.And) == passes:
            for inner in values:
                yield from _bounds(inner, passes)
        case ast.Compare(left=first, ops=ops, comparators=rest) if passes or len(ops) == 1:
            for left, compared, right in zip([first, *rest], ops, rest, strict=False):
                if sign := _SIGNS.get(type(compared)):
                    sign = sign if passes else _NEGATED[sign]
                    yield Bound(left, sign, right, test)
                    yield Bound(right, _MIRRORED[sign], left, test)


def _moved(source: Source, bound: Bound, test: ast.expr, passes: bool, sign: str, limit: str) -> list[Edit]:
    edits = [source.replace(bound.limit, limit)]
    if sign != bound.sign:
        (_, start), (end, _) = sorted(map(source.extent, (bound.subject, bound.limit)))
        between = re.sub(r"([<>])(=?)", lambda old: old[1] + ("" if old[2] else "="), source.text[start:end])
        edits.append(Edit(source, start, end, between))
    return edits


def _added(source: Source, bound: Bound, test: ast.expr, passes: bool, sign: str, limit: str) -> list[Edit]:
    subject, other = source.text_of(bound.subject), source.text_of(bound.limit)
    lineage = [bound.comparison, *source.ancestors(bound.comparison)]
    negations = sum(isinstance(node, ast.UnaryOp) for node in lineage[: lineage.index(test) + 1])
    if passes == (negations % 2 == 0):
        sides = {sign[0]: (sign, limit), bound.sign[0]: (bound.sign, other)}
        text = f"{sides['>'][1]} {_MIRRORED[sides['>'][0]]} {subject} {' '.join(sides['<'])}"
    else:
        text = f"{source.text_of(bound.comparison)} or {subject} {_NEGATED[sign]} {limit}"
        text = f"({text})" if negations else text
    if len(bound.comparison.ops) > 1:
        raise Declined("the validator's comparison is too complex to extend")
    return [source.replace(bound.comparison, text)]
