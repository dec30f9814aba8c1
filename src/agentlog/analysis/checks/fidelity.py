"""Whether a model was sent what the tool returned. Any way of writing it down counts as equal."""

from __future__ import annotations

import ast
import html
import operator
import re
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from typing import Any, Literal, NamedTuple

from agentlog.analysis.origins.sightings import is_number, leaves, path_text
from agentlog.short_text import clip, compact, shared_start
from agentlog.values import Value, plain
from agentlog.wire.loose import parsed

MAX_LEAVES = 200
MAX_LITERAL_CHARS = 50_000
LEAST_START = 8
MAX_MARKER = 80
"""How much may follow a cut, as in "… (2,000 more characters)"."""

_SHOWN = 60
_BUILT_IN = ("str", "int", "float", "dict", "list", "tuple")
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|U([0-9a-fA-F]{8})|[nrtbf])")
_BEFORE_A_TIME = re.compile(r"T(?<=-\d\dT)(?=\d\d:)")
_WORD = re.compile(r"(?:(?<![^\W_])-)?[0-9]+(?:\.[0-9]+)*|[a-z]+|[^\W_]")
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d{1,30}(?:\.\d{1,30})?(?:e[-+]?\d{1,3})?")
_STANDS_IN = re.compile(r", sha256:|\[(?:REDACTED|MASKED|EMAIL|PHONE|PII)[A-Z_]*\]")
"""Our mark for a long value, or a mask that the program put over personal data."""
_MARKUP = re.compile(r"(?is)<(?:style|script)\b[^<]*</\w+>|<[^<>]*>")
_HTML = re.compile(r"(?i)\s*<(?:!doctype html|html|body|div|p|article|h1)\b")
_LINE_NUMBER = re.compile(r'(\A"?|\n|\\n) *\d+')
_LEAST_EPOCH = 1e9
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


class Difference(NamedTuple):
    kind: Literal["missing", "cut", "altered"]
    text: str


def difference(result: Value, sent: Any) -> Difference | None:
    """None where they agree, and where the record cannot tell."""
    text = _text(sent)
    if result.kept == "opaque" or result.d.get("t") == "generator" or _STANDS_IN.search(text):
        return None
    data = plain(result.data)
    is_built_in = result.d.get("t") in _BUILT_IN
    if data == sent:
        return None
    telling = _telling(result.data)
    is_blank = text.strip() in ("", "None", "null", "{}", "[]")
    # An MCP block holds its text beside its type.
    if telling and is_blank and text.strip() not in (str(data).strip(), *telling[:2]):
        return Difference("missing", f"{_quoted(sent)} was sent for {_quoted(data)}") if is_built_in else None
    ours, theirs = _structure(data), _structure(sent)
    if type(ours) is type(theirs) and (
        (type(ours) is list and ours and type(ours[0]) is type(theirs[0] if theirs else None))
        or (type(ours) is dict and ours.keys() & theirs.keys())
    ):
        return next(_structural(ours, theirs, (), telling if ours is data else None), None)
    if "<redacted:" in text or result.kept != "exact":
        return None
    if type(data) is str and type(ours) in (dict, list):
        telling = _telling(ours)
    found = _found(telling, text)
    if all(found):
        return None
    # A whole field on its own was picked out, not cut off.
    is_piece = _is_start(_text(data), text) or (type(data) is str and text in data)
    if is_piece and not any(_letters(str(leaf)) == _letters(text) for leaf in telling):
        return Difference("cut", f"{len(text)} of {len(_text(data))} characters were sent")
    # A harness may pick fields out of a result, and an object may print itself as it likes.
    if any(found) or not is_built_in:
        return None
    return Difference("altered", _contrast(data, sent))


def is_within(result: Value, text: str, known: str = "") -> bool:
    """Whether the text holds a part of the result that `known` lacks. True if it has none to know it by."""
    telling = _telling(result.data)
    if not telling or result.kept != "exact":
        return True
    return any(map(operator.gt, _found(telling, text), _found(telling, known)))


def is_all_within(result: Value, text: str, known: str = "") -> bool:
    """Of a record, a harness may pick some fields."""
    if type(result.data) is dict or result.kept != "exact" or "<redacted:" in text:
        return is_within(result, text, known)
    return all(_found(_telling(result.data), text))


def _structural(
    ours: Any, theirs: Any, path: tuple[Any, ...], sure: list[Any] | None
) -> Iterator[Difference]:
    """Only the leaves in `sure` have one written form; None stands for all."""
    at = f"{path_text(path).removeprefix('.')}: " if path else ""
    if type(ours) is type(theirs) is dict:
        for key in islice((key for key in ours if key in theirs), MAX_LEAVES):
            yield from _structural(ours[key], theirs[key], (*path, key), sure)
    elif type(ours) is type(theirs) is list:
        if len(theirs) < len(ours):
            yield Difference("cut", f"{at}{len(theirs)} of {len(ours)} items were sent")
        elif len(theirs) == len(ours) and sorted(map(repr, ours)) != sorted(map(repr, theirs)):
            for index, (one, two) in enumerate(zip(ours[:MAX_LEAVES], theirs, strict=False)):
                yield from _structural(one, two, (*path, index), sure)
    elif ours == theirs or "<redacted:" in f"{ours}{theirs}":
        return
    elif type(ours) is type(theirs) is bool:
        yield Difference("altered", at + _contrast(ours, theirs))
    elif (is_number(ours) or type(ours) is str) and (sure is None or ours in sure):
        if _found([ours], _text(theirs))[0]:
            return
        is_cut = type(ours) is str and _is_start(ours, _text(theirs))
        cut = f"{len(_text(theirs))} of {len(_text(ours))} characters were sent"
        yield (Difference("cut", at + cut) if is_cut else Difference("altered", at + _contrast(ours, theirs)))


def _telling(snapshot: Any) -> list[Any]:
    """The texts and numbers at both ends. Dates, enums and the like are written in too many ways."""
    found = [
        leaf for _, leaf in leaves(_built_in(snapshot)) if is_number(leaf) or (type(leaf) is str and leaf)
    ]
    return found if len(found) <= 2 * MAX_LEAVES else found[:MAX_LEAVES] + found[-MAX_LEAVES:]


def _built_in(snapshot: Any) -> Any:
    if type(snapshot) is list:
        return [_built_in(item) for item in snapshot]
    if type(snapshot) is not dict:
        return snapshot
    if "$" not in snapshot:
        return {key: _built_in(item) for key, item in snapshot.items()}
    inner = snapshot.get("v")
    return _built_in(inner) if type(inner) is dict or snapshot["$"] == "tuple" else None


def _found(sought: list[Any], text: str) -> list[bool]:
    words, unnumbered = _words(text), cache(lambda: _words(_LINE_NUMBER.sub(r"\1", text)))
    written = (
        set(_NUMBER.findall(f"{text} {_THOUSANDS.sub('', text)}")) if any(map(is_number, sought)) else ()
    )
    numbers = {float(word) for word in written}

    def has(leaf: Any) -> bool:
        if type(leaf) is str:
            if (own := _words(leaf)) in words or ("\n" in leaf and own in unnumbered()):
                return True
            return (shown := _words_of_html(leaf)) is not None and shown in words and "</" not in text
        if _LEAST_EPOCH < leaf < 3 * _LEAST_EPOCH and f"{datetime.fromtimestamp(leaf, UTC):%Y-%m-%d}" in text:
            return True
        return str(leaf) in written or (
            abs(leaf) < 1e15 and any(round(leaf, places) in numbers for places in (1, 2, 3, 4, 5, 6, 20))
        )

    return list(map(has, sought))


def _words_of_html(text: str) -> str | None:
    """Those that a browser would show."""
    shown = _words(_MARKUP.sub(" ", text)) if _HTML.match(text) else ""
    return shown if shown.strip() else None


def _is_start(whole: str, text: str) -> bool:
    """Whether the text is the start of the whole, with at most a label before it and a marker after."""
    ours, theirs = (re.sub("none", "null", _letters(each)) for each in (whole, text))
    at = theirs.find(ours[:LEAST_START], 0, MAX_MARKER)
    shared = shared_start(ours, theirs[at:]) if at >= 0 else 0
    rest = theirs[at + shared :]
    if shared < LEAST_START:
        return bool(theirs) and len(theirs) < len(ours) and ours.startswith(theirs) and whole.startswith(text)
    is_marked = bool(re.search(r"(?i)\.\.\.|…|truncat|omitted|\bmore\b|\bcut\b|snip", text))
    return len(theirs) - at < len(ours) + len(rest) * is_marked and (
        not rest or (is_marked and shared < len(ours))
    )


def _letters(text: str) -> str:
    return _words(text).replace(" ", "")


def _words(text: str) -> str:
    """What is left of a text under any quoting, escaping and layout, with a space around each word."""

    def unescaped(match: re.Match[str]) -> str:
        return chr(min(int(match[match.lastindex], 16), 0x10FFFF)) if match.lastindex else " "

    joined = _ESCAPE.sub(unescaped, html.unescape(_BEFORE_A_TIME.sub(" ", text)))
    encoded = joined.encode("utf-16", "surrogatepass")
    return " ".join(["", *_WORD.findall(encoded.decode("utf-16", "replace").lower()), ""])


def _structure(data: Any) -> Any:
    if type(data) is not str or not data.lstrip().startswith(("{", "[")):
        return data
    if type(found := parsed(data)) is not str or len(data) > MAX_LITERAL_CHARS:
        return found
    try:
        with warnings.catch_warnings(action="ignore"):
            return parsed(compact(ast.literal_eval(data.strip())))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        return data


def _contrast(ours: Any, theirs: Any) -> str:
    if type(ours) is type(theirs) is str:
        skipped = shared_start(ours, theirs) - _SHOWN // 2
        ours, theirs = (f"…{each[skipped:]}" if skipped > 0 else each for each in (ours, theirs))
    return f"{_quoted(ours)} was sent as {_quoted(theirs)}"


def _quoted(data: Any) -> str:
    return clip(compact(data), _SHOWN)


def _text(data: Any) -> str:
    return data if type(data) is str else compact(data)
