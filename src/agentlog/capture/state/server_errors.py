"""The errors that MCP servers have answered with, until the step of each call ends.

A framework or a program may pass such an error on as a result. Its client often runs in another thread or
task than the tool's step, so a call is known by its name and arguments.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from agentlog.lock import step_lock
from agentlog.originals import time_ns
from agentlog.values import Value

KIND = "tool_error"
MAX_KEPT = 64

Arguments = Mapping[str, Value]


class _Answer(NamedTuple):
    at: int
    tool: str
    args: Arguments
    complaint: str

    def is_of(self, tool: str, args: Arguments) -> bool:
        """A framework may add a default, or drop an argument that is None."""
        shared = self.args.keys() & args.keys()
        return tool == self.tool and all(self.args[name].d == args[name].d for name in shared)


class ServerErrors:
    def __init__(self) -> None:
        self._answers: deque[_Answer] = deque(maxlen=MAX_KEPT)

    def has_any_of(self, tool: str) -> bool:
        return any(one.tool == tool for one in tuple(self._answers))

    def add(self, tool: str, args: Arguments, complaint: str) -> None:
        """The complaint is not yet redacted."""
        with step_lock:
            self._answers.append(_Answer(time_ns(), tool, args, complaint))

    def take(self, tool: str, args: Arguments | None, since: int = 0) -> str | None:
        """The last complaint about this call. All of them are forgotten."""
        if not self._answers:
            return None
        with step_lock:
            found = [one for one in self._answers if one.at >= since and one.is_of(tool, args or {})]
            for one in found:
                self._answers.remove(one)
        return found[-1].complaint if found else None
