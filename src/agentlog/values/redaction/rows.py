"""Rows that hold no names, while their header, cursor, DataFrame or query is near.

That only makes it likely that the two belong together. So a cell must look like a credential as well.
"""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from types import CodeType, FunctionType, MethodType
from typing import Any

from agentlog.values import arrays
from agentlog.values.kinds import fields, kind_of, members
from agentlog.values.redaction import known
from agentlog.values.redaction.appearance import compiled, is_address, is_term, looks_random
from agentlog.values.redaction.documents import hidden_by_name
from agentlog.values.redaction.names import strength
from agentlog.values.redaction.sequences import Columns, Names, Selected

_MAX_VARIABLES = 200
_MAX_HEADERS = 4
_MAX_COLUMNS = 200
_HEADER_NAME = r"(?i)head|col(?:s|umn)|field_?names"
_ID_OR_AMOUNT = r"(?:[A-Za-z]++\d*+|\d++[A-Za-z]?)(?:[-_.:/](?:[A-Za-z]++\d*+|\d++[A-Za-z]?))+|\$?[\d.,]+%?"
_LABEL = r"(?:[^\W\d]|[\ufeff ./#()*-])*+\d?"


def learn_from_rows(variables: Mapping[str, object]) -> None:
    """Learns the secret cells of the tables and the rows among a frame's variables."""
    named = list(islice(variables.items(), _MAX_VARIABLES))
    headers: dict[Names, None] = {}
    for name, value in named:
        # A list such as `required = ["user", "password"]` heads no table.
        if type(value) in (list, tuple) and not (type(name) is str and compiled(_HEADER_NAME).search(name)):
            continue
        # Another thread changed it, or it is half built.
        with contextlib.suppress(RuntimeError, LookupError, AttributeError, TypeError):
            if kind_of(value).family == "table":
                for label, cells in arrays.first_cells(value, strength, known.CAPACITY):
                    _learn(label, cells)
            elif columns := _header(value):
                headers[columns.labels] = None
    for labels in islice(headers, _MAX_HEADERS):
        for _, value in named:
            _learn_cells(labels, value)


def learn_from_result(function: Any, result: object) -> None:
    """A function that returns rows may hold their query in its own code."""
    if type(result) is tuple or (type(result) is list and result and type(result[0]) is tuple):
        function = function.__func__ if type(function) is MethodType else function
        for labels in _selected_in(function.__code__) if type(function) is FunctionType else ():
            _learn_cells(labels, result)


@functools.lru_cache(maxsize=1024)
def _selected_in(code: CodeType) -> list[Names]:
    queries = (Selected.by(text) for text in code.co_consts if type(text) is str)
    return [query.columns.labels for query in queries if query]


def _header(value: Any) -> Columns | None:
    kind = kind_of(value)
    if kind.family == "object" and kind.name.lower().endswith("cursor"):
        described = fields(value).get("description")
        if type(described) is not tuple and type(described) is not list:
            return None
        value = [column[0] if type(column) is tuple else "" for column in described]
    query = Selected.by(value) if type(value) is str else None
    columns = query.columns if query else Columns.of(value)
    if not columns or len(columns.labels) < 2:
        return None
    # A password in a row may itself read as a secret name.
    return columns if all(compiled(_LABEL).fullmatch(label or "") for label in columns.labels) else None


def _learn_cells(labels: Names, value: object) -> None:
    rows = [row for row in _rows(value) if len(row) == len(labels) and not _header(row)]
    for index, label in enumerate(labels):
        if label and strength(label):
            cells = (cell for row in rows if type(cell := row[index]) is str)
            _learn(label, (cell for cell in cells if not compiled(_ID_OR_AMOUNT).fullmatch(cell[:300])))


def _rows(value: object) -> Iterator[Sequence[object]]:
    """The value itself as a row, and its items."""
    if type(value) is list or type(value) is tuple:
        yield value[: _MAX_COLUMNS + 1]
        for item in members(value, known.CAPACITY)[1]:
            if type(item) is list or type(item) is tuple:
                yield item[: _MAX_COLUMNS + 1]


def _learn(label: str, cells: Iterable[object]) -> None:
    for cell in cells:
        if type(cell) is str and looks_random(cell[:300]) and not (is_term(cell) or is_address(cell)):
            hidden_by_name(cell, label)
