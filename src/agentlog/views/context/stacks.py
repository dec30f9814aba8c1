"""Where each thread was when a supervised run hung or was killed."""

from __future__ import annotations

from typing import Any

from agentlog.journal.recording import Recording
from agentlog.short_text import clip
from agentlog.views.brevity import clip_name
from agentlog.views.context.line import Line

Stack = dict[str, Any]


def thread_stacks(recording: Recording) -> list[Stack]:
    """The thread that crashed first, then those in the program's own code. Equal stacks are folded."""
    closed = recording.session.closed
    cause = "Timeout" if closed and closed.timeout else (closed and closed.signal) or "Crash"
    folded: dict[tuple[str, ...], Stack] = {}
    for dump in recording.facts("stacks"):
        elsewhere = {} if dump["pid"] == recording.session.info.pid else {"pid": dump["pid"]}
        # faulthandler lists the main thread last.
        for thread in reversed(dump["threads"]):
            stack = folded.setdefault(
                tuple(thread["stack"]), {"err": cause, **elsewhere, **thread, "count": 0}
            )
            stack["count"] += 1
    return sorted(folded.values(), key=lambda one: ("crashed" not in one, "code" not in one, "pid" in one))


def stack_line(stack: Stack, room: int) -> Line:
    line: Line = {"tag": "error", "err": clip(stack["err"], 20), "thread": clip_name(stack["thread"], room)}
    line |= {key: stack[key] for key in ("pid", "crashed") if key in stack}
    line["stack"] = [clip_name(frame, room) for frame in stack["stack"][: max(2, room // 10)]]
    if "code" in stack:
        line["code"] = clip(stack["code"], 2 * room)
    return line | ({"count": stack["count"]} if stack["count"] > 1 else {})
