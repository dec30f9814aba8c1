"""What a replay is to observe inside the program."""

from __future__ import annotations

from msgspec import Struct

from agentlog.values import Descriptor

HIT = "probe hit"
"""The name of a fact of the replay's session."""
FIRST_HITS = LAST_HITS = 100


class Probe(Struct, kw_only=True):
    file: str
    """Its real path."""
    line: int
    expressions: list[str]
    condition: str | None = None


class Watch(Struct, kw_only=True):
    probe: Probe | None = None
    """Without one, calls are recorded."""


class Hit(Struct, kw_only=True):
    number: int
    """Counts each time that this process reached the line, whatever the condition gave."""
    matches: int
    """Counts only those that are reported."""
    function: str
    values: dict[str, Descriptor] = {}
    errors: dict[str, str] = {}
    """By expression, what it raised."""
    is_end: bool = False
    """It only gives the final counts."""
