"""Where a value in quotes ends."""

import re

from agentlog.values.redaction.appearance import compiled
from agentlog.values.redaction.name_position import HEAD, SCHEME, Name, Setting, Span, end_of, is_hidden

OPENING_QUOTE = r"(?:SecretStr\(|[bfru]{1,2}(?=[\"']))?(\"\"\"|'''|\\{,15}[\"']|`)"
# A quote ends a value only before something that can follow a string.
_AFTER_QUOTE = (
    r"""[)\]}/?>,;:.`]{,9}+(?:\s|\Z|\\[nr])|[)\]}]*+,["'{\[]"""
    r"|/?><|\)*+\.[a-z_]{3,}+\(|[,;&][A-Za-z_ ]{3,}+[=:]"
)


def quoted_value(text: str, name: Name, opening: re.Match[str], setting: Setting) -> list[Span] | None:
    """None if the quote is never closed, and is one of the value's own characters."""
    start, quote = opening.end(), opening[1]
    if len(quote) == 3 and "\\" not in quote and text.find(quote, start) < 0:
        start, quote = start - 2, quote[0]
    if len(quote) > 1:
        content = rf"(?s:(?!(?<!\\){re.escape(quote)}(?![\"'])).)*+"
    else:
        other = r"""|'"'"'|'\\''""" if quote == "'" else ""
        escape = r"\\(?!'\r?(?:\n|\Z)).|\\"
        content = rf"(?:[^{quote}\\\r\n]++{other}|{escape}|{quote}{quote}|{quote}(?!{_AFTER_QUOTE}))*+"
    if scheme := compiled(SCHEME).match(text, start):
        start = scheme.end() if "pass" not in name.text.lower() else start
    end = end_of(content, text, start, start + HEAD)
    is_pattern = opening[0][0] == "r" and name.level in ("random", "generated")
    is_template = "f" in opening[0] and "{" in text[start:end]
    is_separator = text.startswith(".join(", end + 1)
    if (
        is_pattern
        or is_template
        or is_separator
        or _repeats_name(name, text[start:end])
        or not is_hidden(name, text[start:end])
    ):
        return []
    if end >= start + HEAD - 20:
        end = end_of(content, text, start, len(text))
    if not text.startswith(quote, end):
        if len(quote) > 1 and setting == "line":
            return None
        if setting == "inline" and compiled(r"[)+,]*+(?:\s|\Z)|\)\.").match(text, start):
            return []  # In input("Password: ") the quote closes a prompt.
        further = rf"(?m)[^{quote[-1]}]{{,8192}}+(?<![=: ])(?={quote[-1]}\r?$)"
        if setting == "line":
            return [(start, end_of(further, text, end, len(text)))]  # It may go on for several lines.
        if setting == "connection":
            return None
    return [(start, end)]


def _repeats_name(name: Name, value: str) -> bool:
    """As in EXPIRED_TOKEN = "expired_token"."""
    return not value.isalnum() and name.text.lower().replace("-", "_").endswith(
        value.lower().replace("-", "_")
    )
