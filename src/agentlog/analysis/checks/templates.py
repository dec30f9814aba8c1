"""Finds a template's placeholder in a prompt, and tells it from the braces of code, JSON and examples."""

from __future__ import annotations

import re

MAX_CHARS = 200_000
_AROUND = 200

_NAME = r"[A-Za-z_][A-Za-z0-9_.]{1,40}"
_PLACEHOLDER = re.compile(
    rf"(?<![\w/\\^{{}}=@#&$])(?:\{{\{{ ?{_NAME} ?\}}\}}|\$?\{{{_NAME}\}}|%\({_NAME}\)s)(?![{{}}/])"
    r"|(?m:^(?:\$[a-z]+_(?:text|question|document)|\{ [a-z_]+\.[a-z_]+ \})$)"  # Alone on a line.
)
_QUOTED_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]{1,200}`", re.DOTALL)
_CODE_LINE = re.compile(
    r"""\b[fF]r?["']|\.format\(|=>|\w\(["'{]|\w ?= ?["'{\[(]|[;{]\s*$|["']: ?["']?\$?\{|</\w+>.*</\w+>"""
    r"""|^\s*(?:def|return|import|export|const|let|var|echo|print|class|function|run:|[-+]{3}|\$) """
    r"""|<(?:p|a|b|i|li|td|h\d|div|span|title|button)\b"""
)
# A prompt that explains a layout means its braces to stay.
_EXPLAINS = re.compile(
    r"(?i)\b(?:format|formatted|form|template|placeholders?|pattern|syntax|literal(?:ly)?|braces|sets?|"
    r"f-strings?|variables?|e\.g|for example|such as|like this)\b(?:(?![.!?]\s).)*$",
    re.DOTALL,
)
_SKETCHES_JSON = re.compile(r"(?i)\b(?:reply|respond|answer|return|output)\b[\w ]{0,12}\bjson(?: object)? $")
_OF_A_LAYOUT = re.compile(r"(?i)schema|format|instruction|template|example|struct|spec|shape|field|key")
_ASKS_FOR_JSON = re.compile(r"(?i)\b(?:json|object|keys?|fields?)\b[^.!?]*$")
_ANNOUNCES_A_LAYOUT = re.compile(r"(?i)\b(?:replace|fill in) (?:the )?placeholders|\bvalues filled in")


def unfilled(text: str) -> str | None:
    """The first placeholder that stands in prose."""
    if "{" not in text and "%(" not in text and "$" not in text:
        return None
    prose = _QUOTED_CODE.sub(" ", text[:MAX_CHARS])
    layout = _ANNOUNCES_A_LAYOUT.search(prose)
    for match in _PLACEHOLDER.finditer(prose, 0, layout.start() if layout else len(prose)):
        before = prose[max(0, match.start() - _AROUND) : match.start()].rpartition("\n\n")[2]
        line = before.rpartition("\n")[2] + prose[match.start() : match.end() + _AROUND].partition("\n")[0]
        is_a_key = _SKETCHES_JSON.search(before) and not _OF_A_LAYOUT.search(match[0])
        if not (_CODE_LINE.search(line) or _EXPLAINS.search(before) or is_a_key):
            return match[0]
    return None


def was_meant(placeholder: str, prompt: str, reply: str) -> bool:
    """The model edited a template and wrote placeholders in turn, or took it for a key of its JSON."""
    before = prompt.partition(placeholder)[0][-_AROUND:]
    is_a_key = f'"{placeholder.strip("{} ")}"' in reply and _ASKS_FOR_JSON.search(before) is not None
    return is_a_key or unfilled(reply) is not None
