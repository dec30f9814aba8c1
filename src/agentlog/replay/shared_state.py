"""A private folder in which a replay's processes share the plan, claim calls and report what happened."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec

from agentlog.journal.records import Data
from agentlog.originals import time_ns
from agentlog.replay.script import Plan

DIVERGED = 3
"""The exit status of a replay that was stopped."""

Mark = Literal["claimed", "ended", "live"]
Topic = Literal[
    "loose",
    "changed",
    "ran",
    "redacted",
    "raised",
    "live at",
    "reused",
    "scratch",
    "held back",
    "unanswered",
    "listening",
]


class Divergence(Data, kw_only=True):
    """Why the replay stopped. All of it is redacted."""

    reason: str
    entry: int | None = None
    """The index of the recorded call that it concerns."""
    kind: Literal["model", "tool"] | None = None
    name: str = ""
    request: dict[str, Any] | None = None
    """A request or arguments that the recording does not hold."""
    is_effect: bool = False
    """The program was about to have a side effect."""
    is_past_end: bool = False
    """While trying a fix: every recorded call was made, and the program is beyond where it had failed."""
    at: int = 0


class SharedState:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    @contextlib.contextmanager
    def created_for(cls, plan: Plan) -> Iterator[SharedState]:
        with tempfile.TemporaryDirectory(prefix="agentlog-", ignore_cleanup_errors=True) as folder:
            Path(folder, "plan").write_bytes(msgspec.json.encode(plan))
            yield cls(Path(folder))

    def plan(self) -> Plan:
        return msgspec.json.decode((self.folder / "plan").read_bytes(), type=Plan)

    def mark(self, mark: Mark, index: int = 0) -> bool:
        """False if some process has done so already."""
        try:
            (self.folder / f"{mark}.{index}").touch(exist_ok=False)
        except OSError:
            return False
        return True

    def has(self, mark: Mark, index: int = 0) -> bool:
        return (self.folder / f"{mark}.{index}").exists()

    def claimed(self) -> set[int]:
        return {int(path.suffix[1:]) for path in self.folder.glob("claimed.*")}

    def report(self, topic: Topic, subject: str) -> None:
        with contextlib.suppress(OSError), (self.folder / topic).open("ab", buffering=0) as file:
            file.write(msgspec.json.encode(subject) + b"\n")

    def reported(self, topic: Topic) -> list[str]:
        with contextlib.suppress(FileNotFoundError):
            lines = (self.folder / topic).read_bytes().splitlines()
            return list(dict.fromkeys(msgspec.json.decode(line, type=str) for line in lines))
        return []

    def stop(self, divergence: Divergence) -> None:
        """Only the first counts."""
        divergence.at = time_ns()
        draft = self.folder / f"draft.{os.urandom(4).hex()}"
        with contextlib.suppress(OSError):
            draft.write_bytes(msgspec.json.encode(divergence))
            os.link(draft, self.folder / "stopped")

    def is_stopped(self) -> bool:
        return (self.folder / "stopped").exists()

    def divergence(self) -> Divergence | None:
        if not self.is_stopped():
            return None
        return msgspec.json.decode((self.folder / "stopped").read_bytes(), type=Divergence)
