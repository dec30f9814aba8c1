"""Everything that commands print goes through here, so that recorded text cannot control a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import click
from rich.cells import cell_len

from agentlog import faults
from agentlog.short_text import compact
from agentlog.terminal import inert, one_line

T = TypeVar("T")

MAX_CELL_CHARS = 100
PROGRESS_FROM = 200
COLOURS = {
    "error": "red",
    "incomplete": "red",
    "failures": "yellow",
    "cancelled": "yellow",
    "running": "cyan",
}


def print_text(text: str) -> None:
    # As bytes, since the text is UTF-8 whatever the locale says.
    click.echo(inert(text).removesuffix("\n").encode())


def print_json(data: object) -> None:
    print_text(compact(data))


def say(lines: Iterable[str]) -> None:
    """On stderr. A line that starts with a space belongs to the one before."""
    for line in lines:
        if line.startswith(" "):
            click.echo(line.encode(errors="backslashreplace"), err=True)
        else:
            faults.say(one_line(line))


def print_rows(rows: Iterable[Mapping[str, Any]]) -> None:
    for row in rows:
        print_json(row)


def print_table(rows: Sequence[Mapping[str, Any]], columns: Sequence[str], *, whole: bool = False) -> None:
    """Leaves out the columns that are empty in every row, and unless `whole` the ends of long cells."""
    columns = [column for column in columns if any(row.get(column) is not None for row in rows)]
    cells = [[_cell(row.get(column), whole) for column in columns] for row in rows]
    numeric = [any(isinstance(row.get(column), int | float) for row in rows) for column in columns]
    widths = [max(map(cell_len, column)) for column in zip(columns, *cells, strict=True)]
    for line in (columns, *cells):
        padded = []
        for column, cell, width, is_numeric in zip(columns, line, widths, numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            if line is columns or (column == "status" and cell in COLOURS):
                cell = click.style(cell, bold=line is columns, fg=COLOURS.get(cell))
            padded.append(padding + cell if is_numeric else cell + padding)
        click.echo("  ".join(padded).rstrip())  # click.echo drops the styles in a pipe.


def outline(data: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    """Nested data as indented lines, with descriptors kept on one line."""
    for key, value in data.items():
        label = f"{indent}{one_line(str(key))}:"
        if isinstance(value, dict) and value and not isinstance(value.get("t"), str):
            yield label
            yield from outline(value, indent + "  ")
        elif isinstance(value, list) and value and all(isinstance(item, dict) and item for item in value):
            yield label
            for item in value:
                first, *rest = outline(item, indent + "    ")
                yield from (f"{indent}  - {first.lstrip()}", *rest)
        elif isinstance(value, str) and "\n" in value:
            yield label
            yield from (f"{indent}  | {one_line(line)}" for line in value.removesuffix("\n").split("\n"))
        elif value is not None:
            yield f"{label} {one_line(value) if isinstance(value, str) else compact(value)}"


def with_progress(items: Sequence[T], doing: str) -> Iterable[T]:
    if len(items) < PROGRESS_FROM or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, doing, console=Console(stderr=True), transient=True)


def _cell(value: object, whole: bool) -> str:
    if isinstance(value, float):
        return f"{value:.1f}" if abs(value) >= 10 else f"{value:.6f}".rstrip("0").rstrip(".")
    text = "" if value is None else one_line(str(value))
    return text if whole or len(text) <= MAX_CELL_CHARS else text[: MAX_CELL_CHARS - 1] + "…"
