"""What a `calls` record holds. It is decoded only by those who ask, since it can be large."""

from __future__ import annotations

from pathlib import Path

import msgspec

from agentlog.journal import line_scan, segments
from agentlog.journal.line_scan import UNDECODABLE
from agentlog.journal.records import Calls, Coverage
from agentlog.values import Descriptor

GAP = 0
"""Stands for a line's number where some lines of a call were not recorded."""
ROUTINE_FROM = 100
"""A long suite may stop counting a line that this many passing tests have run."""
_COVERAGE = b'{"r":"coverage",'


class Data(msgspec.Struct, omit_defaults=True, gc=False):
    pass


class Statement(Data, kw_only=True):
    code: str = ""
    """Of a compound statement, only its heading."""
    writes: list[str] = []
    """The variables and attributes that it may change."""
    lines: list[int] = []
    """Those of its lines that ran, unless that is just the first."""


class Function(Data, kw_only=True):
    name: str
    file: str
    line: int
    statements: dict[int, Statement] = {}
    """Each one that ran in any call, recorded or not, by its first line."""
    count: int = 0
    """How often it was called; 0 if that was not counted."""
    is_earlier: bool = False
    """It ran only before the test: on import, or to fill a cache."""
    cached_in: list[str] = []
    """The attributes and globals that such a cache is."""


class Line(Data, array_like=True):
    line: int
    after: int
    """The id of the last call that began before it."""
    changed: dict[str, Descriptor] = {}


class Call(Data, kw_only=True):
    id: int
    """Rises in the order that the calls began."""
    parent: int = 0
    function: int
    """An index into `functions`."""
    args: dict[str, Descriptor] = {}
    lines: list[Line] = []
    result: Descriptor | None = None
    """None if it raised, or had not returned."""
    error: Descriptor | None = None
    yielded: list[Descriptor] = []
    yields: int = 0
    """How many it yielded in all."""


class CallSet(Data, kw_only=True):
    """The calls of one test or one process."""

    functions: list[Function] = []
    calls: list[Call] = []
    notes: list[str] = []


def decode(record: Calls) -> CallSet:
    try:
        found = msgspec.json.decode(record.body, type=CallSet)
    except UNDECODABLE:
        return CallSet(notes=["the record of calls is damaged"])
    found.calls = [call for call in found.calls if 0 <= call.function < len(found.functions)]
    return found


def coverage_in(launch: Path) -> list[Coverage]:
    """One record for each process that ran tests."""
    lines = (line for each in segments.of(launch) for line in line_scan.holding(each.read(), [_COVERAGE]))
    return [record for record in map(line_scan.decoded, lines) if isinstance(record, Coverage)]
