"""Lines of a file as tools show them: numbered, or after grep's or diff's prefix."""

from collections.abc import Iterator

from agentlog.values.redaction.appearance import compiled

_PATH = r"[\w~/-]*+[./][\w./~-]*?"
NUMBERING = (
    rf"(?:(?:{_PATH}|[A-Z]\w+file)(?::\d++[:-]|-\d++-|:)"
    r"|[ >]*+L?\d++(?:\t|→| *+[|│]|[:-]| (?= )))"
)
"""As from grep, `cat -n`, and coding agents' file readers."""


def line_start(text: str, position: int, reach: int) -> int | None:
    """None if the line began further back than `reach`, which keeps one long line from costing its square."""
    start = text.rfind("\n", max(position - reach, 0), position) + 1
    return start if start or position <= reach else None


def line_end(text: str, position: int, limit: int | None = None) -> int:
    limit = len(text) if limit is None else min(limit, len(text))
    end = text.find("\n", position, limit)
    end = limit if end < 0 else end
    return end - 1 if end > position and text[end - 1] == "\r" else end


def after_numbering(text: str, start: int) -> int:
    found = compiled(NUMBERING).match(text, start, start + 200)
    return found.end() if found else start


def lines_after(text: str, position: int, *, is_numbered: bool) -> Iterator[tuple[int, int]]:
    """The spans of the lines that follow the one at this position, without their numbering."""
    while position := text.find("\n", position) + 1:
        end = line_end(text, position)
        yield min(after_numbering(text, position), end) if is_numbered else position, end
