"""The output so far of a step that has not ended: one record, in a file of its own.

The file is replaced whole, and removed when the step ends. So a step that prints for hours takes no more room
than a short one, and a secret that later output gives away does not stay behind in an earlier piece.
"""

from __future__ import annotations

from pathlib import Path

import msgspec

from agentlog.journal import line_scan, store
from agentlog.journal.os_errors import ignoring_os_errors
from agentlog.journal.records import Progress
from agentlog.originals import os

SUFFIX = ".progress"


def write(launch: Path, record: Progress) -> None:
    draft = launch / f"{record.span}.draft"
    with ignoring_os_errors:
        try:
            store.append(draft, msgspec.json.encode(record) + b"\n")
            os.replace(draft, launch / f"{record.span}{SUFFIX}")
        finally:
            draft.unlink(missing_ok=True)


def remove(launch: Path, span: str) -> None:
    with ignoring_os_errors:
        os.unlink(launch / f"{span}{SUFFIX}")


def read(launch: Path, span: str) -> Progress | None:
    if span.isalnum():
        with ignoring_os_errors:
            record = line_scan.decoded(store.read_bytes(launch / f"{span}{SUFFIX}"))
            return record if isinstance(record, Progress) else None
    return None
