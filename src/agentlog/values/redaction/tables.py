"""Secrets in a column: CSV, TSV, Markdown, psql's and pandas' output, and SQL's INSERT."""

from collections.abc import Iterator
from typing import NamedTuple

from agentlog.values.redaction.appearance import (
    compiled,
    is_placeholder,
    is_prose,
    is_state,
    looks_generated,
    looks_random,
)
from agentlog.values.redaction.line_prefixes import after_numbering, line_end, line_start, lines_after
from agentlog.values.redaction.name_position import Span
from agentlog.values.redaction.names import Strength, hides, strength

_MAX_HEADER = 2000
_SEPARATORS = (r"(?<!\\)[|│┃]", r"\t", ",", ";", r"  +", " +")
_LABEL = r"(?:[*`\ufeff]*+[^\W\d][\w.#/-]*+(?: [\w(#][\w)]*+){,3}[*`]*+|\d{1,4}|#|)"
_RULE = r"[-+=|:\s─-╿]*[-=─━][-+=|:\s─-╿]*+"
_SQL_VALUE = (
    r"\s*+(?:'((?:[^'\\]|''|\\.)*+)'|\"((?:[^\"\\]|\"\"|\\.)*+)\"|((?:[^,()']|\([^()]{,200}\))*+))\s*+([,)])"
)


class Column(NamedTuple):
    number: int
    name: str
    level: Strength


class Tables:
    """Positions are asked about in rising order, so each header and each row is read once."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._read = self._aligned = 0

    def below(self, position: int) -> Iterator[tuple[int, int, Strength]]:
        """The secret cells, if the name at this position is in a header."""
        text = self._text
        if position < self._read or (line := line_start(text, position, _MAX_HEADER)) is None:
            return
        self._read = end = line_end(text, position, position + _MAX_HEADER)
        start = min(after_numbering(text, line), position)
        if copy := compiled(r"[ +-]?COPY \S+ \((.*)\) FROM stdin;").match(
            text, start, end
        ):  # As pg_dump writes.
            labels = [label.strip(' "') for label in copy[1].split(",")]
            yield from self._rows(_columns(labels), len(labels), r"\t", start > line, text[start] in "+-")
            return
        for separator in _SEPARATORS:
            cells = _cells(text, start + (text[start] in "+-"), end, separator)
            if len(cells) > 1 and self._is_header(cells, line, separator):
                labels = [text[first:last].strip("*`") for first, last in cells]
                yield from self._rows(
                    _columns(labels), len(cells), separator, start > line, text[start] in "+-"
                )
                return

    def aligned_below(self, position: int) -> Iterator[tuple[int, int, Strength]]:
        """As pandas prints: one space may part two columns, but each cell ends where its label does."""
        text = self._text
        if position < self._aligned or (line := line_start(text, position, _MAX_HEADER)) is None:
            return
        self._aligned = end = line_end(text, position, position + _MAX_HEADER)
        if not compiled(r"(?: *+[^\W\d][\w.-]*+(?!\S)){2,}").fullmatch(text, line, end):
            return
        labels = list(compiled(r"\S+").finditer(text[line:end]))
        columns = _columns([label[0] for label in labels])
        for first, last in lines_after(text, end, is_numbered=False):
            if last - first != end - line:
                return
            self._aligned = last
            for index, name, level in columns:
                stop = first + labels[index].end()
                cell = text[first:stop].rpartition(" ")[2]
                is_whole = stop == last or text[stop] == " "
                if is_whole and looks_random(cell) and _is_hidden(name, level, cell):
                    yield stop - len(cell), stop, level

    def _is_header(self, cells: list[Span], line: int, separator: str) -> bool:
        text = self._text
        labels = [text[start:end] for start, end in cells]
        if sum(map(bool, labels)) < 2 or not all(compiled(_LABEL).fullmatch(label) for label in labels):
            return False
        if separator[0] == " " and ("#" in labels or "pass" in labels):
            return False
        if separator == " +" and (is_prose(" ".join(labels)) or len(labels) > 12):
            return False
        if any(looks_random(label) and compiled(r"\d\D|\d{3}").search(label) for label in labels):
            return False
        # Source code lists names too: indented, with a comma at the end, or after a keyword.
        is_spaced = ", " in text[line : cells[-1][1]]
        is_indented = text[after_numbering(text, line)] in " \t"
        is_code = (is_spaced and is_indented) or (
            not labels[-1] and (is_spaced or is_indented or len(labels) < 4)
        )
        if separator in (",", ";") and (
            is_code or compiled(r"(?:import|from|return|del|global) ").match(labels[0])
        ):
            return False
        above = line_start(text, line - 1, _MAX_HEADER) if line else None
        if above is None:
            return True
        above = min(after_numbering(text, above), line - 1)
        is_row = len(_cells(text, above, line - 1, separator)) == len(cells)
        is_sentence = text[above : line - 1].rstrip().endswith((".", ":", "@@"))
        return not is_row or is_sentence or bool(compiled(_RULE).fullmatch(text, above, line - 1))

    def _rows(
        self, columns: list[Column], width: int, separator: str, is_numbered: bool, is_diff: bool
    ) -> Iterator[tuple[int, int, Strength]]:
        text = self._text
        for start, end in lines_after(text, self._read, is_numbered=is_numbered) if columns else ():
            if (
                not text[start : start + 1].isalnum()
                and end - start < _MAX_HEADER
                and compiled(_RULE).fullmatch(text, start, end)
            ):
                continue
            cells = _cells(text, min(start + is_diff, end), end, separator)
            if len(cells) <= columns[0].number or (len(cells) < 2):
                return
            self._read = end
            # Cells too many mean that a value holds the separator, and it may be the secret.
            extra = max(len(cells) - width, 0)
            for index, name, level in columns:
                if index < len(cells):
                    first, last = cells[index][0], cells[min(index + extra, len(cells) - 1)][1]
                    if separator == " +":  # Which prose may pass for, so only a generated word counts.
                        first, last = cells[min(index + extra, len(cells) - 1)]
                        if extra > 1 or not looks_generated(text[first:last]):
                            continue
                    if _is_hidden(name, level, text[first:last]):
                        yield first, last, level


def inserted(text: str, position: int) -> Iterator[tuple[int, int, Strength]]:
    """The secret values of an INSERT, if the name at this position is in its list of columns."""
    rest = compiled(r"(?i)[\w\s,\"`\[\]]{,600}+\)\s*+values\s*+\(").match(text, position)
    opening = text.rfind("(", max(position - 600, 0), position) if rest else -1
    if not rest or opening < 0:
        return
    labels = text[opening + 1 : text.index(")", position)].split(",")
    columns = {column.number: column for column in _columns([label.strip('\n\t "`[]') for label in labels])}
    index, position = 0, rest.end()
    while value := compiled(_SQL_VALUE).match(text, position):
        group = next(group for group in (1, 2, 3) if value[group] is not None)
        column = columns.get(index)
        if column and (group < 3 or value[3].isdigit()) and _is_hidden(*column[1:], value[group]):
            yield *value.span(group), column.level
        index, position = index + 1, value.end()
        if value[4] == ")":
            if not (another := compiled(r",[^(\n]{,3}(?:\n[^(\n]{,100})?\(").match(text, position)):
                return
            index, position = 0, another.end()


def _columns(labels: list[str]) -> list[Column]:
    names = (label.partition(" (")[0] for label in labels)
    return [Column(index, name, level) for index, name in enumerate(names) if (level := strength(name))]


def _is_hidden(name: str, level: Strength, value: str) -> bool:
    return not is_placeholder(value) and not is_state(value) and hides(name, level, value)


def _cells(text: str, start: int, end: int, separator: str) -> list[Span]:
    row = text[start:end]
    if separator in ",;" and '"' not in row and " " not in row:  # Most rows, at a fraction of the cost.
        spans = []
        for size in map(len, row.split(separator)):
            spans.append((start, start + size))
            start += size + 1
        return spans
    quoted = compiled(rf' *+"((?:[^"]|"")*+)" *?(?={separator}|\Z)')
    cells = []
    while True:
        cell = (
            quoted.match(text, start, min(end, start + _MAX_HEADER))
            if text[start : start + 1] == '"'
            else None
        )
        found = compiled(separator).search(text, cell.end() if cell else start, end)
        raw = text[start : found.start() if found else end]
        first = start + len(raw) - len(raw.lstrip())
        cells.append(cell.span(1) if cell else (first, first + len(raw.strip())))
        if not found:
            return cells
        start = found.end()
