"""Makes recorded text safe to print: it cannot move a cursor, reorder a line or start a new one."""

import re

# C0 and C1 controls, Unicode's line separators, the bidirectional overrides, and lone surrogates.
_ACTIVE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
# With one of these, a text looks like another that it does not equal.
_INVISIBLE = r"\u00a0\u00ad\u200b\u200e\u200f\u202f\u2060\ufeff"


def _escape(match: re.Match[str]) -> str:
    return {"\n": "\\n", "\t": "\\t"}.get(match[0]) or f"\\u{ord(match[0]):04x}"


def one_line(text: str) -> str:
    """Escapes as JSON does, so compact JSON passed through here means the same."""
    return text if text.isprintable() else re.sub(rf"[\t\n{_ACTIVE}{_INVISIBLE}]", _escape, text)


def inert(text: str) -> str:
    """As `one_line`, but keeps line feeds and tabs."""
    return re.sub(f"[{_ACTIVE}]", _escape, text)
