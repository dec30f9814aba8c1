"""Reads what `faulthandler` left behind into the journal's `stacks` facts."""

from __future__ import annotations

import contextlib
import fcntl
import linecache
import re
from pathlib import Path
from typing import Any

import agentlog_instrumentors
from agentlog import settings
from agentlog.capture.sources import locate
from agentlog.capture.stack_file import SUFFIX
from agentlog.capture.texts import MAX_CODE_CHARS, cut
from agentlog.journal import liveness
from agentlog.journal.records import Fact
from agentlog.startup_hook import agentlog_standby
from agentlog.values import redact_text

MAX_FRAMES = 12

_THREAD = re.compile(
    r"(Current thread|Thread|Stack)(?: (0x[0-9a-f]+))?(?: \[(.*)\])? \(most recent call first\):"
)
_FRAME = re.compile(r'  File "(.*)", line (\d+) in (.*)')
_OURS = tuple(str(Path(module.__file__ or "").parent) for module in (settings, agentlog_instrumentors))


def living_processes(launch: Path) -> list[int]:
    return [_pid(path) for path in launch.glob(f"*{SUFFIX}") if _is_alive(launch, path)]


def collect(launch: Path) -> list[Fact]:
    """Removes the files, whose paths are not redacted."""
    facts = []
    for path in sorted(launch.glob(f"*{SUFFIX}")):
        if threads := _threads(path.read_text(errors="replace")):
            facts.append(Fact(name="stacks", value={"pid": _pid(path), "threads": threads}))
        path.unlink()
        if not liveness.is_alive(launch, path.stem):
            path.with_suffix(".lock").unlink(missing_ok=True)
    return facts


def crashed_while_dumping(launch: Path, pid: int) -> bool:
    """Of a process that crashed: it had begun to write its stacks, since it was being stopped."""
    with contextlib.suppress(OSError):
        return any(
            _THREAD.match(path.read_text(errors="replace")) for path in launch.glob(f"{pid}-*{SUFFIX}")
        )
    return False


def _is_alive(launch: Path, stacks: Path) -> bool:
    if not stacks.name.endswith(agentlog_standby.STACKS_SUFFIX):
        return liveness.is_alive(launch, stacks.stem)
    # A process on standby has no journal yet, and holds a lock on this file instead.
    try:
        with stacks.open("rb") as file:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False


def _pid(path: Path) -> int:
    return int(path.name.partition("-")[0])


def _threads(dump: str) -> list[dict[str, Any]]:
    """Where a thread was dumped twice, the first dump counts: by the second it was being shut down."""
    threads: dict[str, dict[str, Any]] = {}
    thread: dict[str, Any] = {"stack": []}
    for line in dump.splitlines():
        if heading := _THREAD.fullmatch(line):
            thread = {"thread": redact_text(heading[3] or heading[2] or "signalled"), "stack": []}
            if heading[1] == "Current thread" and dump.startswith("Fatal"):
                thread["crashed"] = True
            if heading[2] or not threads:  # A dump of one thread does not say which it is.
                threads.setdefault(heading[2], thread)
        elif frame := _FRAME.fullmatch(line):
            # faulthandler escapes what is not ASCII.
            path, function = (frame[group].encode().decode("unicode_escape") for group in (1, 3))
            _add_frame(thread, path, int(frame[2]), function)
    return [thread for thread in threads.values() if thread["stack"]]


def _add_frame(thread: dict[str, Any], path: str, line: int, function: str) -> None:
    """Keeps the innermost frame and the program's own."""
    file, is_own = locate(path)
    if not path.startswith(_OURS) and (is_own or not thread["stack"]) and len(thread["stack"]) < MAX_FRAMES:
        thread["stack"].append(f"{file}:{line} {redact_text(function)}")
        if is_own and "code" not in thread and not settings.current().shapes_only:
            thread["code"] = cut(redact_text(linecache.getline(path, line).strip()), MAX_CODE_CHARS)
