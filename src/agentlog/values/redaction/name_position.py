"""A secret name and the place where it stands in a text."""

import re
from typing import Literal, NamedTuple

from agentlog.values.redaction.appearance import compiled, is_placeholder
from agentlog.values.redaction.line_prefixes import NUMBERING, line_start
from agentlog.values.redaction.names import Strength, hides

Span = tuple[int, int]
Setting = Literal["line", "connection", "query", "flag", "inline"]
"""What an assignment is part of, which decides where a value without quotes ends."""

HEAD = 300
"""A value is judged by its start, so that one which stays readable costs no more than this."""
_LINE_LEAD = (
    rf"\ufeff?{NUMBERING}?[-+<>#*;/ \t]*+(?:\d+\. )?"
    r"(?P<verb>(?i:export|set|setx|setenv|env|arg|declare -x|readonly|local) +|\$env:)?"
    r"(?P<owner>[\w.:/\[\]-]*[.:]|(?:\*\*|__|`)(?:\w+ )?|[A-Z]\w+ (?=[A-Z]))?"
)
SCHEME = r"(?i)(?:bearer|basic|token|digest|api-?key|bot) +(?=\S)"


class Name(NamedTuple):
    text: str
    start: int
    end: int
    level: Strength


def line_lead(text: str, name: Name) -> re.Match[str] | None:
    """What stands before a name that begins its line."""
    start = line_start(text, name.start, 200)
    return (
        None
        if start is None
        else compiled(_LINE_LEAD).fullmatch(text[start : name.start + 1], 0, name.start - start)
    )


def is_hidden(name: Name, value: str) -> bool:
    return not is_placeholder(value) and hides(name.text, name.level, value)


def end_of(content: str, text: str, start: int, limit: int) -> int:
    found = compiled(content).match(text, start, limit)
    return found.end() if found else start
