"""A recorded frame, found again in today's source, and what the record says of its expressions."""

from __future__ import annotations

import ast
import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agentlog.capture.crashes.failed_expression import node_at
from agentlog.capture.crashes.statements import MAX_LINES
from agentlog.journal.recording import Step
from agentlog.journal.records import Frame
from agentlog.replay.fix.source import FUNCTIONS, Declined, Source, binds
from agentlog.values import Value, plain, redact_text
from agentlog.values.short_descriptors import contents

_TEXT_METHODS = ("strip", "lstrip", "rstrip", "lower", "upper")


@dataclass(frozen=True, slots=True)
class Known:
    """`data` is plain, and is UNKNOWN where too little was recorded."""

    type: str
    data: Any
    keys: list[Any]
    """Its keys, columns or fields."""
    has_all_keys: bool = True


UNKNOWN: Any = object()
NOTHING_KNOWN = Known("?", UNKNOWN, [], False)


def known(value: Value) -> Known:
    kind, d = str(value.d.get("t")), value.d
    if type(value.data) is dict and value.data.get("$") == "dict":
        return Known(kind, plain(value.data), [plain(key) for key, _ in value.data["v"]])
    if (value.data is not None and not value.is_cut) or kind == "NoneType":
        data = plain(value.data)
        return Known(kind, data, list(data) if type(data) is dict else [])
    shown = contents(d)
    keys = list(d.get("k") or (shown if type(shown) is dict else ()))
    size = int(str(d["sh"]).strip("()").rpartition(",")[2] or 0) if "sh" in d else d.get("n", len(keys))
    return Known(kind, UNKNOWN, keys, size == len(keys))


def of_data(data: Any) -> Known:
    return Known(type(data).__name__, data, list(data) if type(data) is dict else [])


def called_name(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return ""


class Site:
    def __init__(self, source: Source, frame: Frame, values: dict[str, Value], steps: list[Step]) -> None:
        """`steps` are those that had ended by the time of the crash."""
        self.source, self.frame, self.steps = source, frame, steps
        self.line, self.node = _find_again(source, frame)
        self.scope = source.scope(self.node)
        self.values = {}
        for text, value in values.items():
            with suppress(SyntaxError, ValueError):
                self.values[ast.unparse(ast.parse(f"({text})"))] = value

    def value(self, node: ast.AST) -> Known:
        """Worked out from the record alone. None of the program's code is run."""
        recorded = self.values.get(ast.unparse(node))
        if recorded is not None and "same" not in recorded.d:
            return known(recorded)
        with suppress(LookupError, TypeError, ValueError, RecursionError):
            return self._derived(node)
        return NOTHING_KNOWN

    def _derived(self, node: ast.AST) -> Known:
        match node:
            case ast.Constant(value=constant):
                return of_data(constant)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return of_data(-self.value(operand).data)
            case ast.Await(value=inner):
                return self.value(inner)
            case ast.Subscript(value=owner, slice=key):
                return of_data(self.value(owner).data[self.value(key).data])
            case ast.Attribute(value=owner, attr=name):
                return of_data(self.value(owner).data[name])
            case ast.Call(func=ast.Attribute(value=owner, attr="get"), args=[key, *_]):
                return of_data(self.value(owner).data[self.value(key).data])
            case ast.Call(func=ast.Attribute(value=owner, attr=method), args=[]) if method in _TEXT_METHODS:
                return of_data(getattr(str, method)(self.value(owner).data))
            case ast.Call(args=[text]) if ast.unparse(node.func) in ("json.loads", "loads"):
                return of_data(json.loads(self.value(text).data))
            case ast.Call() if calls := self.calls_of(called_name(node)):
                # Calls that overlap, or two in one statement, leave it open which was this one.
                last = max(calls, key=lambda step: step.end.ended if step.end else 0)
                alike = [each for each in ast.walk(self.statement) if called_name(each) == called_name(node)]
                overlaps = any(
                    step.end and step.end.ended > last.started for step in calls if step is not last
                )
                if last.result and len(alike) == 1 and not overlaps:
                    return known(last.result)
        return NOTHING_KNOWN

    @property
    def statement(self) -> ast.stmt:
        lineage = (self.node, *self.source.ancestors(self.node))
        return next(node for node in lineage if isinstance(node, ast.stmt))

    def calls_of(self, name: str) -> list[Step]:
        return [step for step in self.steps if step.tag != "llm" and step.name.rpartition(".")[2] == name]

    def same_expressions(self, node: ast.AST) -> list[ast.expr]:
        """Every reading of the same expression in this function, while its names mean the same."""
        text, inside = ast.unparse(node), self.source.within(self.scope)
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        if any(sum(binds(each, name) for each in inside) > 1 for name in names):
            inside = list(ast.walk(self.statement))
        alike = (each for each in inside if isinstance(each, ast.expr) and type(each) is type(node))
        return [each for each in alike if ast.unparse(each) == text]

    def assigned(self, node: ast.AST, *, or_global: bool = False) -> ast.expr | None:
        """The expression that a variable was given, if it is given one in just one place."""
        if not isinstance(node, ast.Name):
            return None
        bindings = [each for each in self.source.within(self.scope) if binds(each, node.id)]
        if not bindings and or_global:
            bindings = [each for each in ast.walk(self.source.tree) if binds(each, node.id)]
        match [self.source.parents[each] for each in bindings]:
            case [ast.Assign(targets=[_], value=value) | ast.AnnAssign(value=value)]:
                return value
        return None

    def shown(self, node: ast.AST) -> str:
        return f"`{' '.join(self.source.text_of(node).split())}`"


def _find_again(source: Source, frame: Frame) -> tuple[int, ast.AST]:
    if len(frame.span) != 4 or not frame.code:
        raise Declined(f"the record does not hold the failing expression of {frame.file}:{frame.line}")
    function = [name for name in frame.function.split(".") if not name.startswith("<")]
    found = {}
    for line in _lines_reading(source, frame.code):
        first, start, last, end = frame.span
        node = node_at(source.tree, (first + line - frame.line, start), (last + line - frame.line, end))
        if node is not None:
            outer = [
                each.name for each in source.ancestors(node) if isinstance(each, (*FUNCTIONS, ast.ClassDef))
            ]
            if outer[::-1] == function:
                found[line] = node
    if len(found) == 1:
        return next(iter(found.items()))
    if frame.line in found:
        return frame.line, found[frame.line]
    how = "now appears in several places" if found else "has changed since the run"
    raise Declined(f"the statement at {frame.file}:{frame.line} {how}; run the program again")


def _lines_reading(source: Source, code: str) -> set[int]:
    """The lines of each stretch of the file that reads as the recorded statement."""
    stripped = [line.strip() for line in source.lines]
    start, found = code.partition("<redacted:")[0].removesuffix("…"), set[int]()
    for first, text in enumerate(stripped):
        if text and (start.startswith(text) or text.startswith(start)):
            for last in range(first + 1, first + MAX_LINES + 1):
                joined = " ".join(stripped[first:last])
                joined = redact_text(joined) if "<redacted:" in code else joined
                if joined == code or (code.endswith("…") and joined.startswith(code[:-1])):
                    found.update(range(first + 1, last + 1))
    return found
