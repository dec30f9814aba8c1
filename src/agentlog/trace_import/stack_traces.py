"""An exception's frames, causes and members, from its stack trace in any of several languages."""

from __future__ import annotations

import re
from itertools import pairwise

from agentlog.capture.crashes.frames import MAX_ERRORS, MAX_FRAMES, MAX_MEMBERS
from agentlog.capture.texts import MAX_CODE_CHARS, cut, kept_message
from agentlog.journal.records import Error, Frame
from agentlog.values import redact_text

MAX_LINE_CHARS = 2_000

_LINE = r"(?P<line>\d{1,9})"
_PYTHON_FRAME = re.compile(rf'\s*File "(?P<file>[^"]+)", line {_LINE}, in (?P<function>.+)')
# Each lists its frames innermost first.
_FRAMES = {
    "javascript": rf"\s+at (?:async )?(?P<function>[^(]+) \((?P<file>.+):{_LINE}:\d+\)(?: \{{)?",
    "javascript, unnamed": rf"\s+at (?:async )?(?P<file>[^\s(]+):{_LINE}:\d+(?: \{{)?",
    "java": rf"\s+at (?:\S*/)?(?P<function>[^\s(/]+)\((?P<file>[^:)]+)(?::{_LINE})?\)(?: ~?\[.*\])?",
    ".net": rf"\s+at (?P<function>[^(]+)\([^)]*\)(?: in (?P<file>.+):line {_LINE})?",
    "ruby": rf"\s*(?:from )?(?P<file>\S+):{_LINE}:in [`'](?P<function>[^']+)'.*",
    "go": rf"\t(?P<file>\S+\.go):{_LINE}(?: \+0x\w+)?",
}
_FRAME_PATTERNS = tuple(map(re.compile, _FRAMES.values()))
_LIBRARY_FILE = re.compile(
    r"[/\\](?:(?:site|dist)-packages|node_modules|gems|pkg/mod|go/src|lib/python[\d.]+)[/\\]|^node:|^<frozen "
)
_LIBRARY_FUNCTION = re.compile(
    r"(?:javax?|jakarta|jdk|sun|kotlinx?|scala|reactor|okhttp3|System|Microsoft|dev\.langchain4j"
    r"|com\.(?:fasterxml|google|openai|anthropic)|io\.(?:netty|opentelemetry)|org\.(?:apache|springframework))\."
)
_CAUSED_BY = re.compile(r"^(?:Caused by: | {1,8}\[cause\]: )", re.MULTILINE)
_PYTHON_LINK = re.compile(r"\n\n(During handling|As a direct result|The above exception was).*:\n\n")
_TRACEBACK = "Traceback (most recent call last):"
_MEMBER = "  | "


def read_stack_trace(text: str) -> Error:
    """Redacted."""
    text = redact_text(text.replace("\r\n", "\n"))
    return _python(text, 0) if _TRACEBACK in text else _innermost_first(text)


def _python(text: str, depth: int) -> Error:
    first, *rest = _PYTHON_LINK.split(text)[-2 * MAX_ERRORS - 1 :]
    error = _traceback(first, depth)
    for link, section in zip(rest[::2], rest[1::2], strict=True):
        cause, error = error, _traceback(section, depth)
        error.cause, error.implicit_cause = cause, link == "During handling"
    return error


def _traceback(text: str, depth: int) -> Error:
    frames: list[Frame] = []
    headline: list[str] = []
    members: list[str] = []
    for line in text.split("\n"):
        if headline and line.startswith(_MEMBER):
            members.append(line.removeprefix(_MEMBER))
        elif headline or (line[:1].strip() and line != _TRACEBACK):
            headline.append(line)
        elif match := _PYTHON_FRAME.fullmatch(line[:MAX_LINE_CHARS]):
            frames.append(_frame(match.groupdict()))
        elif frames and not frames[-1].code:
            frames[-1].code = cut(line.strip(), MAX_CODE_CHARS)
    error = _error("\n".join(headline), frames[::-1])
    if members and depth < 2:
        # A traceback that follows an empty line is that of the same member's next link.
        each = re.split(rf"(?<=[^\n])\n(?={re.escape(_TRACEBACK)})", "\n".join(members))
        error.members = [_python(member, depth + 1) for member in each[:MAX_MEMBERS]]
        error.members_left_out = len(each[MAX_MEMBERS:])
    return error


def _innermost_first(text: str) -> Error:
    errors = [_section(section) for section in _CAUSED_BY.split(text)[:MAX_ERRORS]]
    for error, cause in pairwise(errors):
        error.cause = cause
    return errors[0]


def _section(text: str) -> Error:
    frames: list[Frame] = []
    headline: list[str] = []
    before = ""
    for line in text.partition("\tSuppressed: ")[0].split("\n"):
        match = next(filter(None, (each.fullmatch(line[:MAX_LINE_CHARS]) for each in _FRAME_PATTERNS)), None)
        if match:
            # Go names the function on the line before.
            function = before.rpartition("(")[0] if line.startswith("\t/") else "<anonymous>"
            frames.append(_frame({"function": function, **match.groupdict()}))
        elif not frames:
            headline.append(line)
        before = line
    return _error("\n".join(headline), frames)


def _frame(found: dict[str, str | None]) -> Frame:
    file, function = found.get("file") or "", found["function"] or ""
    is_own = bool(found["line"]) and not (_LIBRARY_FILE.search(file) or _LIBRARY_FUNCTION.match(function))
    return Frame(file=file, line=int(found["line"] or 0), function=function, own=is_own)


def _error(headline: str, frames: list[Frame]) -> Error:
    kind, _, message = headline.strip().partition(": ")
    if not re.fullmatch(r"[\w.$<>]{1,200}", kind):
        kind, message = "Error", headline.strip()
    # The frame that raised comes first, then the program's own.
    places = sorted(range(len(frames)), key=lambda place: (place > 0, not frames[place].own))[:MAX_FRAMES]
    return Error(
        type=kind.rpartition(".")[2],
        message=kept_message(message) if message else "",
        frames=[frames[place] for place in sorted(places)],
        frames_left_out=len(frames) - len(places),
    )
