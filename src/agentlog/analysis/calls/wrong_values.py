"""What is wrong in a symptom's values, and the lines at which that first appeared."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from agentlog.analysis.calls.call_graph import CallGraph
from agentlog.journal.calls import Call
from agentlog.journal.records import Frame
from agentlog.short_text import shared_start
from agentlog.values import Descriptor, plain

Atom = str | int | float

MOST_ATOMS = 12
_MOST_LEAVES = 200
_AROUND = 2
_NOT_CONTENT = frozenset(("t", "n", "it", "sampled", "sh", "dt", "same", "range", "i", "count"))


class Appearance(NamedTuple):
    call: Call
    at: int
    """The index of the line."""
    atom: Atom
    weight: float
    is_input: bool = False
    """The call only returned a number from which its caller computed the atom."""


def wrong_atoms(frame: Frame, message: str) -> list[Atom]:
    """The numbers and texts in the failing line's values. Of a comparison, only those of one side."""
    sides = [list(leaves(plain(v.data) if v.data is not None else v.d)) for v in frame.values.values()]
    expected = list(_literals(frame.code))
    if not frame.code.startswith(("assert", "self.assert")):
        # Whoever worded a message did not cause the failure.
        wording = message if frame.code.startswith("raise") else ""
        found = (atom for side in sides for atom in side if " " not in str(atom) or str(atom) not in wording)
        return list(dict.fromkeys(found))[:MOST_ATOMS]
    got, right = (sides[0] if sides else []), [*expected, *(atom for side in sides[1:2] for atom in side)]
    wrong = [atom for atom in got if atom not in right]
    if len(sides) > 1:  # Either side may be the expected one.
        wrong += [atom for atom in sides[1] if atom not in got and atom not in expected]
    fragments = [_differing_part(atom, [*right, *got]) for atom in wrong if type(atom) is str]
    return list(dict.fromkeys([*filter(None, fragments), *wrong]))[:MOST_ATOMS]


def appearances(graph: CallGraph, atoms: list[Atom], ignored: set[int]) -> Iterator[Appearance]:
    """For each atom, the first lines that made it from values that did not hold it."""
    for atom in atoms:
        found = [each for call in graph.calls if (each := _first_in(graph, call, atom)) is not None]
        made = {call.id for call, _ in found}
        # A caller that got it from a call of its own only passed it on.
        makers = [(c, at) for c, at in found if made.isdisjoint(each.id for each in _made_by(graph, c, at))]
        if makers and makers[0][0].function in ignored and makers[0][0].id == found[0][0].id:
            continue  # The test wrote it down itself.
        functions = list(dict.fromkeys(call.function for call, _ in makers if call.function not in ignored))
        for call, index in makers:
            if call.function in functions:
                weight = _distinctness(atom) / (1 + functions.index(call.function)) / len(functions) ** 0.3
                inputs = _numeric_inputs(graph, call, index) if type(atom) is not str else []
                # A sum is wrong because of a term far more often than because of the adding.
                yield Appearance(call, index, atom, weight / (2 if inputs else 1))
                yield from (Appearance(each, -1, atom, weight, is_input=True) for each in inputs)


def leaves(data: Any) -> Iterator[Atom]:
    stack, left = [data], _MOST_LEAVES
    while stack and left:
        item = stack.pop()
        if type(item) is dict:
            is_descriptor = type(item.get("t")) is str
            stack += reversed(
                [each for key, each in item.items() if not (is_descriptor and key in _NOT_CONTENT)]
            )
        elif type(item) in (list, tuple, set):
            stack += reversed(list(item))
        elif type(item) in (str, int, float) and item not in ("", "…") and "<redacted:" not in str(item):
            left -= 1
            yield item


def _first_in(graph: CallGraph, call: Call, atom: Atom) -> tuple[Call, int] | None:
    if _holds(call.args.values(), atom):
        return None
    index = next((at for at, line in enumerate(call.lines) if _holds(line.changed.values(), atom)), None)
    if index is None and _holds(filter(None, (call.result, *call.yielded)), atom):
        yields = (at for at in range(len(call.lines)) if "yield" in graph.statement(call, at).code)
        index = next(yields, graph.last_line(call))
    return None if index is None else (call, index)


def _made_by(graph: CallGraph, call: Call, index: int) -> list[Call]:
    return graph.made_by(call, index) if index >= 0 else graph.children.get(call.id, [])


def _numeric_inputs(graph: CallGraph, call: Call, index: int) -> list[Call]:
    """The last call of each function that gave the line a number."""
    made = _made_by(graph, call, index)
    numeric = (each for each in made if each.result and each.result.get("t") in ("int", "float", "Decimal"))
    return list({each.function: each for each in numeric}.values())


def _holds(values: Iterable[Descriptor], atom: Atom) -> bool:
    for value in values:
        item = value.get("v")
        if type(item) in (str, int, float):
            if _matches(item, atom):
                return True
        elif len(value) > 1 and any(_matches(leaf, atom) for leaf in leaves(value)):
            return True
    return False


def _matches(item: Any, atom: Atom) -> bool:
    if type(atom) is str:
        return type(item) is str and (atom[:80] in item if len(atom) > _AROUND else atom == item)
    return type(item) is not str and bool(item == atom)


def _distinctness(atom: Atom) -> float:
    """A 0 or a single letter turns up everywhere by chance."""
    return min(1.0, 0.25 * len(str(atom).removesuffix(".0")))


def _differing_part(text: str, others: list[Atom]) -> str | None:
    """Where a text differs from the one that is most like it, with a little of what stands around that."""
    best: tuple[int, int] = 0, 0
    for other in (each for each in others if type(each) is str and each != text):
        start = shared_start(text, other)
        end = shared_start(text[start:][::-1], other[start:][::-1])
        best = max(best, (start, end), key=sum)
    start, end = best
    if start + end <= 2 * _AROUND:
        return None
    return text[max(0, start - _AROUND) : min(len(text) - end, start + 12) + _AROUND]


def _literals(code: str) -> Iterator[Atom]:
    """Those that the statement compares with, and not those that it passes to the code under test."""
    try:
        with warnings.catch_warnings(action="ignore"):  # The program has had them already.
            statement = ast.parse(code).body[0]
    except (SyntaxError, ValueError, IndexError, RecursionError):
        return
    sides: list[ast.expr] = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Compare):
            sides += [node.left, *node.comparators]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith("assert"):
            sides += node.args
    for side in sides:
        try:
            yield from leaves(ast.literal_eval(side))
        except (ValueError, TypeError, SyntaxError, RecursionError):
            continue
