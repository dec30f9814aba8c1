"""The statement that a frame is running, and the values it mentions, found without running any code."""

from __future__ import annotations

import ast
import contextlib
import functools
import os
import types
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, cast

import executing
from pure_eval import CannotEval, Evaluator

from agentlog.capture import finalizers
from agentlog.capture.crashes.assertions import is_runners_own
from agentlog.capture.crashes.bindings import ancestors
from agentlog.capture.crashes.failed_expression import node_at
from agentlog.capture.source_files import Source, file_of, source_lines

Loop = ast.For | ast.AsyncFor | ast.While

MAX_LINES = 8
MAX_MENTIONS = 24
_MOST_NODES = 1_000
_PARSEABLE_LINES = 20_000
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases", "decorator_list")
_OF_THE_SUM = ("ValidationError", "ValueError", "OverflowError")
"""A store may refuse the sum of `+=` with these, so there the amount counts too."""
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PLAIN_DATA = frozenset(map(id, (str, int, float, bool, type(None), list, dict, tuple)))
_NOT_DATA = (
    type,
    types.GenericAlias,
    types.UnionType,
    types.ModuleType,
    types.FunctionType,
    types.BuiltinFunctionType,
    types.MethodType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    types.MemberDescriptorType,
    types.GetSetDescriptorType,
    property,
    functools.cached_property,
    classmethod,
    staticmethod,
    functools.singledispatchmethod,
    type(os.environ),
)
# Libraries' functions that are instances of a class, which is known by name so as not to import it.
_FUNCTION_TYPES = (
    ("numpy", "_ArrayFunctionDispatcher"),
    ("numpy", "ufunc"),
    ("functools", "_lru_cache_wrapper"),
)


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    code: str
    mentions: tuple[tuple[str, ast.expr], ...] = ()
    node: ast.stmt | None = None
    calls: tuple[ast.Call, ...] = ()
    beside: frozenset[str] = frozenset()
    """The mentions that had no part in the failure. They come last."""
    hidden: frozenset[str] = frozenset()
    """Names of its comprehensions and lambdas, which the frame's variables of those names would pass for."""


def statement_at(frame: types.FrameType, line: int, *, parse: bool) -> Statement:
    filename = file_of(frame)
    lines = source_lines(filename, frame.f_globals)
    if not 0 < line <= len(lines):
        return Statement("")
    # Python 3.11 fails a parse during which a finalizer begins another, and that might be the program's.
    if parse and len(lines) <= _PARSEABLE_LINES and not finalizers.may_interrupt_c():
        with contextlib.suppress(SystemError):
            return _statement(Source.for_filename(filename, frame.f_globals), line)
    return Statement(lines[line - 1].strip())


@functools.lru_cache(maxsize=256)
def narrowed(statement: Statement, span: tuple[int, ...], error_type: str) -> Statement:
    """To the expression that failed. A `raise`, an `assert` or an assignment fails on all that it reads."""
    if statement.node is None or not span or error_type == "AssertionError":
        return statement
    roots = _own_expressions(statement.node)
    failed = next(
        filter(None, (node_at(root, (span[0], span[1]), (span[2], span[3])) for root in roots)), None
    )
    # `totals[key] += amount` reads its target before it has the amount.
    is_stored = isinstance(getattr(failed, "ctx", None), ast.Store)
    is_of_the_target = isinstance(statement.node, ast.AugAssign) and error_type not in _OF_THE_SUM
    if failed is None or (is_stored and not is_of_the_target):
        return statement
    if error_type == "ZeroDivisionError" and isinstance(failed, ast.BinOp):
        failed = failed.right
    # What a comprehension loops over is where its variables come from.
    around = (outer for outer in ancestors(failed) if isinstance(outer, _COMPREHENSIONS))
    parts = [failed, *(loop.iter for outer in around for loop in outer.generators)]
    read = {ast.unparse(node) for part in parts for node in _lookups(part)}
    beside = frozenset(text for text, node in statement.mentions if ast.unparse(node) not in read)
    mentions = tuple(sorted(statement.mentions, key=lambda mention: mention[0] in beside))
    calls = tuple(node for part in parts for node in ast.walk(part) if isinstance(node, ast.Call))
    return Statement(statement.code, mentions, statement.node, calls, beside)


@functools.lru_cache(maxsize=256)
def without_inner_variables(statement: Statement, span: tuple[int, ...], function: str) -> Statement:
    """Those of a comprehension or a lambda have a value only while the frame is within it."""
    roots = _own_expressions(statement.node) if statement.node else ()
    walked = (node for root in roots for node in islice(ast.walk(root), _MOST_NODES))
    names = [node for node in walked if isinstance(node, ast.Name)]

    def is_readable(name: ast.Name) -> bool:
        scope = next((scope for scope in ancestors(name) if name.id in _bound_by(scope)), None)
        return scope is None or _is_within(span, scope, function)

    hidden = {name.id for name in names} - {name.id for name in names if is_readable(name)}
    kept = tuple(one for one in statement.mentions if hidden.isdisjoint(_names_in(one[1])))
    return replace(statement, mentions=kept, hidden=frozenset(hidden)) if hidden else statement


def _bound_by(scope: ast.AST) -> set[str]:
    if isinstance(scope, _COMPREHENSIONS):
        loops = (loop for loop in scope.generators)
        # In `row for row in row`, the last is the frame's own.
        return {name for loop in loops for name in _names_in(loop.target)} - _names_in(
            scope.generators[0].iter
        )
    parameters = ast.walk(scope.args) if isinstance(scope, ast.Lambda) else ()
    return {one.arg for one in parameters if isinstance(one, ast.arg)}


def _names_in(node: ast.AST) -> set[str]:
    return {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}


def _is_within(span: tuple[int, ...], scope: Any, function: str) -> bool:
    if function.startswith("<") and function != "<module>":
        return True
    # Only a list, set or dict comprehension can run in the frame around it.
    if not span or isinstance(scope, ast.Lambda | ast.GeneratorExp):
        return False
    own = (scope.lineno, scope.col_offset, scope.end_lineno, scope.end_col_offset)
    first = scope.generators[0].iter
    is_in_its_source = (first.lineno, first.col_offset) <= span[:2] and span[2:] <= (
        first.end_lineno,
        first.end_col_offset,
    )
    return own[:2] <= span[:2] and span[2:] <= own[2:] and span != own and not is_in_its_source


def mentioned_values(
    frame: types.FrameType, statement: Statement, variables: Mapping[str, object], lost: frozenset[str]
) -> Iterator[tuple[str, object]]:
    """The names in `lost` have no known value, and a global of the same name is another variable."""
    names = {**frame.f_builtins, **frame.f_globals, **variables}
    for name in lost:
        names.pop(name, None)
    evaluator = Evaluator(names)
    for text, node in statement.mentions:
        try:
            # Most are bare names, for which the evaluator would first try to read a literal.
            value = names[node.id] if type(node) is ast.Name else evaluator[node]
        except (CannotEval, RuntimeError, KeyError):
            continue
        if is_data(value):
            yield text, value


def is_data(value: object) -> bool:
    kind = type(value)
    if id(kind) in _PLAIN_DATA:
        return True
    if is_runners_own(kind):
        return False
    if issubclass(kind, _NOT_DATA):
        return False
    module, name = (type.__getattribute__(kind, key) for key in ("__module__", "__name__"))
    return module != "typing" and not (type(module) is str and (module, name) in _FUNCTION_TYPES)


@functools.lru_cache(maxsize=256)
def _statement(source: executing.Source, line: int) -> Statement:
    found = cast("set[ast.stmt]", source.statements_at_line(line))
    # An `except` line counts as part of its `try`, which may begin far above.
    found = {each for each in found if not isinstance(each, ast.Try | ast.TryStar) or each.lineno == line}
    statements = sorted(found, key=lambda node: (node.lineno, node.col_offset))
    roots = [root for statement in statements for root in _own_expressions(statement)]
    first = min([line, *(statement.lineno for statement in statements)])
    last = max([line, *(getattr(root, "end_lineno", line) for root in roots)])
    is_simple = not any(hasattr(statement, "body") for statement in statements)
    last = max([last, *(statement.end_lineno or line for statement in statements if is_simple)])
    if last - first >= MAX_LINES:
        first = last = line
    nodes = sorted((node for root in roots for node in _lookups(root)), key=lambda node: node.lineno != line)
    # What a `raise` itself mentions is mostly in its message already.
    for block in (_led_to(each) for each in statements if isinstance(each, ast.Raise)):
        if block is not None:
            tests = [block.test] if isinstance(block, ast.If) else _ways_out(block)
            nodes = [*(node for test in tests for node in _lookups(test)), *nodes]
            roots += tests if isinstance(block, ast.If) else [*tests, *block.body]
    mentions = {_as_written(node, source.lines) or ast.unparse(node): node for node in nodes[:64]}
    code = " ".join(text.strip() for text in source.lines[first - 1 : last])
    calls = tuple(node for root in roots for node in ast.walk(root) if isinstance(node, ast.Call))
    return Statement(
        code, tuple(mentions.items())[:MAX_MENTIONS], statements[-1] if statements else None, calls
    )


def _as_written(node: ast.expr, lines: list[str]) -> str:
    """`ast.get_source_segment` goes through the whole file for each node, which can take seconds."""
    own = [line.encode() for line in lines[node.lineno - 1 : node.end_lineno]] or [b""]
    own[-1] = own[-1][: node.end_col_offset]
    return b"\n".join(own)[node.col_offset :].decode(errors="replace")


def _own_expressions(statement: ast.stmt) -> Iterator[ast.AST]:
    """Of a compound statement, only its heading."""
    for field, value in ast.iter_fields(statement):
        if field not in _BLOCKS:
            yield from (
                item for item in (value if type(value) is list else [value]) if isinstance(item, ast.AST)
            )


def _led_to(statement: ast.Raise) -> ast.If | Loop | None:
    """The `if` that guards a `raise` or could have returned before it, or the loop that it gives up on."""
    parent = getattr(statement, "parent", None)
    if isinstance(parent, ast.If) or (isinstance(parent, Loop) and statement in parent.orelse):
        return parent
    block = getattr(parent, "body", ())
    before = block[: block.index(statement)] if statement in block else []
    # Logging or cleaning up may stand between them.
    passed = next((each for each in reversed(before) if not isinstance(each, ast.Expr)), None)
    return passed if isinstance(passed, Loop) or (isinstance(passed, ast.If) and _leaves(passed)) else None


def _ways_out(loop: Loop) -> list[ast.expr]:
    own = [loop.test] if isinstance(loop, ast.While) else []
    return own + [node.test for node in ast.walk(loop) if isinstance(node, ast.If) and _leaves(node)]


def _leaves(branch: ast.If) -> bool:
    return isinstance(branch.body[-1], ast.Break | ast.Return)


def _lookups(node: ast.AST) -> Iterator[ast.expr]:
    """Names, attributes and items, the longest first. Anything more could take time or have effects."""
    if _is_lookup(node) and isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        parent = getattr(node, "parent", None)
        if isinstance(parent, ast.AugAssign) or not isinstance(node.ctx, ast.Store):
            yield node
    for child in ast.iter_child_nodes(node):
        yield from _lookups(child)


def _is_lookup(node: ast.AST) -> bool:
    match node:
        case ast.Name() | ast.Constant() | ast.UnaryOp(operand=ast.Constant()):
            return True
        case ast.Attribute(value=value):
            return _is_lookup(value)
        case ast.Subscript(value=value, slice=index):
            return _is_lookup(value) and _is_lookup(index)
    return False
