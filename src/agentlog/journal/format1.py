"""Journal format 1, where each session had segments of its own. They are migrated as they are read."""

from __future__ import annotations

import re
from pathlib import Path

from agentlog.originals import os

SEGMENT_NAME = re.compile(r"(sess_[0-9a-f]+)\.(\d+)\.jsonl")
_SMALLEST_FULL_SEGMENT = 30_000
_MOST_SEGMENTS_AHEAD = 40
_HEADER = re.compile(rb'\{"r":"header","format":1,"session":')
_KIND = re.compile(rb'\n\{"r":"(start|request|failure|end|notice|fact|closed)",')


def segment_path(launch: Path, session: str, number: int) -> Path:
    return launch / f"{session}.{number}.jsonl"


def migrated(data: bytes, session: str, number: int) -> bytes:
    """The header's session moves to a record of its own, and every record names that session."""
    name = session.encode()
    if header := _HEADER.match(data):
        opening = b'{"r":"header","format":2}\n{"r":"session","s":"%s","nth":%d,"info":' % (name, number - 1)
        data = opening + data[header.end() :]
    data = data.replace(b'\n{"r":"closed",', b'\n{"r":"closed","may_have_children":true,')
    return _KIND.sub(rb'\n{"r":"\1","s":"%s",' % name, data)


def led_to_failure(launch: Path, session: str, number: int, size: int, *, is_root: bool) -> bool:
    """An empty file marked a segment with a failure. It stood for the session's earlier segments too."""
    ahead = _MOST_SEGMENTS_AHEAD if is_root or size >= _SMALLEST_FULL_SEGMENT else 1
    return any(os.access(f"{launch}/{session}.{number + n}.failed", os.F_OK) for n in range(ahead))
