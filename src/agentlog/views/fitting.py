"""Any view's data as JSON within a token budget. What is cut is marked."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from agentlog.short_text import clip_middle, compact
from agentlog.views import tokens

LEAST_CHARS = 16
ROW_CHARS = 160


def fit_data(data: Any, max_tokens: int, more: str) -> str:
    """`more` says how to get what was cut."""
    whole = compact(data)
    if _fits(whole, max_tokens):
        return whole
    note = f"\n# cut to fit; {more}"
    chars = 8 * max_tokens
    while chars >= LEAST_CHARS:
        if _fits(text := compact(_trimmed(data, chars)) + note, max_tokens):
            return text
        chars = chars * 3 // 4
    # Its keys alone are too many, so the last of them go.
    least = _trimmed(data, LEAST_CHARS)
    while least and not _fits(compact(least) + note, max_tokens):
        least.popitem() if type(least) is dict else least.pop()
    return compact(least) + note


def fit_rows(rows: Iterable[Any], max_tokens: int, more: Callable[[int], str]) -> str:
    """One row a line. `more` is given the number shown, and says how to get the rest."""
    lines: list[str] = []
    left = max_tokens - tokens.estimate(f"# more follow; {more(10**9)}\n")
    for row in rows:
        line = compact(_trimmed(row, ROW_CHARS)) + "\n"
        left -= tokens.estimate(line)
        if left < 0:
            return "".join(lines) + f"# more follow; {more(len(lines))}\n"
        lines.append(line)
    return "".join(lines) or "# none\n"


def _fits(text: str, max_tokens: int) -> bool:
    return len(text) <= 12 * max_tokens and tokens.estimate(text) <= max_tokens


def _trimmed(data: Any, chars: int) -> Any:
    """A list keeps its first item and its last ones, where a conversation has its prompt and its news."""
    most = max(3, chars // 16)
    if type(data) is str:
        return clip_middle(data, chars)
    if type(data) is dict:
        kept = list(data.items())[: max(30, most)]
        cut = {"…": len(data) - len(kept)} if len(kept) < len(data) else {}
        return {clip_middle(str(key), max(chars, 40)): _trimmed(item, chars) for key, item in kept} | cut
    if type(data) is list:
        items = data if len(data) <= most else [data[0], f"…{len(data) - most} more", *data[1 - most :]]
        return [_trimmed(item, chars) for item in items]
    return data
