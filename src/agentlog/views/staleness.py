"""How old a recording is, and whether the line that failed is still in the source."""

from __future__ import annotations

import linecache
import re
from contextlib import suppress
from itertools import chain
from pathlib import Path

from agentlog.analysis.errors import leading_frame
from agentlog.analysis.failures import Incident
from agentlog.journal.recording import Recording
from agentlog.originals import os, time, time_ns
from agentlog.short_text import clip_start

_DEFINITION = re.compile(r"(\s*)(?:async )?def (\w+)")
_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60))


def recorded(recording: Recording) -> str | None:
    """The time is given in full, since the text may be read much later."""
    if not (at := _last_active(recording)):
        return None
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(at // 10**9))
    return ", ".join(filter(None, (f"recorded: {when}", age(recording))))


def age(recording: Recording) -> str | None:
    """None within the first two minutes."""
    seconds = (time_ns() - at) // 10**9 if (at := _last_active(recording)) else 0
    ages = (f"{seconds // size} {unit} ago" for unit, size in _UNITS if seconds >= 2 * size)
    return next(ages, None)


def _last_active(recording: Recording) -> int:
    started = recording.session.info.started
    return recording.steps[-1].started if started and recording.steps else started


def changes_since(incident: Incident | None) -> tuple[str | None, str | None]:
    """The failing line's place if that has changed, or else a file that was saved after the run."""
    changed = changed_line(incident)
    return changed, None if changed else edited_since(incident)


def changed_line(incident: Incident | None) -> str | None:
    """Its place, if the file is here and no longer has it. A line that has only moved is unchanged."""
    frame = leading_frame(incident.failure.error) if incident else None
    if incident is None or frame is None or not frame.own or not (cwd := incident.step.session.info.cwd):
        return None
    path = os.path.join(cwd, frame.file)
    try:
        if not os.path.isfile(path) or os.stat(path).st_mtime_ns <= incident.failure.at:
            return None
    except (OSError, ValueError):
        return None
    linecache.checkcache(path)
    lines = _of_function(linecache.getlines(path), frame.function.rpartition(".")[2])
    return None if _has(lines, frame.code) else f"{clip_start(frame.file, 80)}:{frame.line}"


def edited_since(incident: Incident | None, folder: str | None = None) -> str | None:
    """A file of the failure's frames, or an imported module beside one, as a fix is often far away."""
    if incident is None or not (folder := folder or incident.step.session.info.cwd):
        return None
    if (log := incident.step.session).alive and log.info.pid == os.getpid():
        return None  # A program that writes its own context should not pay for the search.
    ended = max(incident.failure.at, log.closed.at if log.closed else 0)
    own = dict.fromkeys(Path(folder, one.file) for one in incident.failure.error.frames if one.own)
    beside = [path for home in dict.fromkeys(one.parent for one in own) for path in sorted(home.glob("*.py"))]
    for path in chain(own, beside):
        with suppress(OSError, ValueError):
            if path.stat().st_mtime_ns > ended and (path in own or _is_imported(path, beside)):
                return clip_start(os.path.relpath(path, folder), 80)
    return None


def _is_imported(module: Path, files: list[Path]) -> bool:
    """A script that was written beside the program, to look into the failure, fixes nothing."""
    importing = re.compile(
        rb"(?m)^\s*(?:from|import) (?:.*|.*\([^)]*)\b%s\b" % re.escape(os.fsencode(module.stem))
    )
    return any(importing.search(one.read_bytes()) for one in files if one != module)


def _of_function(lines: list[str], name: str) -> list[str]:
    """All of them, if the file has no such function. Another function may have a line like the old one."""
    found, depth = [], None
    for line in lines:
        if (head := _DEFINITION.match(line)) and (depth is None or len(head[1]) <= depth):
            depth = len(head[1]) if head[2] == name else None
        found += [] if depth is None else [line]
    return found or lines


def _has(lines: list[str], code: str) -> bool:
    """As whole lines, apart from spacing and a comment. What was cut or redacted cannot be compared."""
    start = code.partition("<redacted")[0].partition("…")[0]
    kept = r"\n?".join(map(re.escape, "".join(start.split())))
    source = "\n".join(filter(None, ("".join(line.split()) for line in lines)))
    return re.search(rf"(?m)(?:^|[:;]){kept}" + ("(?:$|[#;])" if start == code else ""), source) is not None
