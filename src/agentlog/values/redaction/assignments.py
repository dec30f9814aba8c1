"""Secrets written after their name: key-value text, headers, flags, source lines and JSON inside strings."""

import functools
import re
from collections.abc import Iterator

from agentlog import settings
from agentlog.values.redaction.names import STEMS, Strength, looks_random, pair_name, strength, word_set
from agentlog.values.redaction.shapes import Finding

_compiled = functools.cache(re.compile)
_AFTER_STEM = (
    r"(?P<tail>[\w-]{,40}+)(?P<close>\\{,15}[\"'])?\]?"
    r"(?:: ?(?:str|bytes|SecretStr|Final|Optional)[\w\[\]| ]{,20}?(?= ?=))?"
    r"(?P<sign>[ \t]{,40}(?:=>|:=|[=!]=|=|:(?!:)|,(?= ?b?\\*[\"']))[ \t]{,40}| |>)"
    r"(?:(?:\[|SecretStr\()?[bfru]?(?P<quote>\"\"\"|'''|\\{,15}[\"']))?"
)
_BARE = r"(?:[^\s,;&\"'`()\[\]{}<>\\]|[,;&](?![\w-]{1,40}[ =:]|[\s\"'\\]|$))++"
_SCHEME = r"(?i)(?:bearer|basic|token|digest|api-?key|bot) +"
_PLACEHOLDER = r"<redacted:.*|\$?\{.*\}|\$[A-Z_]+|<[\w -]*>|%s|\*+|\.\.\.|…|\s*"
_NOT_VALUES = word_set(
    """none null nil true false undefined str int bytes bool string any secretstr optional required missing
    invalid expired value key await not lambda self return yes no enabled disabled pending granted denied
    failed ok"""
)


@functools.cache
def stems(extra: tuple[str, ...]) -> tuple[bytes, ...]:
    own = (re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name) for name in extra)
    return tuple(stem.lower().encode() for stem in (*STEMS, *(words[-1] for words in own if words)))


def find_assignments(text: str, lowered: bytes) -> Iterator[Finding]:
    for stem in stems(settings.current().redact):
        position = 0
        while (hit := lowered.find(stem, position)) >= 0:
            position = hit + len(stem)
            match = _compiled(_AFTER_STEM).match(text, position)
            if not match or (match["sign"] == " " and text.find("--", max(hit - 30, 0), hit) < 0):
                continue
            before = text[max(hit - 60, 0) : hit]
            lead = _compiled(r"[\w-]*").findall(before[::-1])[0][::-1]
            name = lead + text[hit : match.end("tail")]
            level = strength(name)
            if level and _assigns(name, before.removesuffix(lead), match):
                start, end, secret = _value(text, name, level, match)
                position = max(position, end) if secret or end - start > 200 else position
                if secret:
                    yield start, end, "name"


def _assigns(name: str, before: str, match: re.Match[str]) -> bool:
    sign = match["sign"].strip()
    if sign == ",":
        is_first = before.rstrip("b\\\"'").endswith(("(", "["))
        return bool(match["close"] and match["quote"]) and (is_first or name.startswith("--"))
    if sign in ("==", "!="):
        return bool(match["quote"])
    if sign == ">":
        return before.endswith("<")
    if not sign:
        return name.startswith("--")
    # In input("Password: ") the quote closes a prompt; it opens no value.
    closes = match["quote"] and not match["close"] and match.string[match.end() : match.end() + 1] in ")+, "
    return not closes


def _value(text: str, name: str, level: Strength, match: re.Match[str]) -> tuple[int, int, bool]:
    start, quote = match.end(), match["quote"]
    scheme = _compiled(_SCHEME).match(text, start)
    if scheme:
        start = scheme.end()
    if len(quote or "") == 1:
        pattern = rf"(?:[^{quote}\\\n]|\\.)*+"
    elif quote:
        pattern = rf"(?s:(?!(?<!\\){re.escape(quote)}).)*+"
    else:
        pattern = r"[\w-]++=[^\r\n\"'\\]*+" if name.lower().endswith("cookie") else _BARE
    found = _compiled(pattern).match(text, start)
    if not found:
        return start, start, False
    value, end = found[0], found.end()
    following = text[end : end + 2]
    if _compiled(_PLACEHOLDER).fullmatch(value) or (level == "random" and not looks_random(value)):
        return start, end, False
    if match["sign"].strip() == ",":
        is_last = following[1:] != "," or name.startswith("--")
        return start, end, is_last and value[0] != "-" and pair_name(name, value) is not None
    return start, end, bool(quote) or not _is_code_or_prose(value, following, match["sign"], level)


def _is_code_or_prose(value: str, following: str, sign: str, level: Strength) -> bool:
    value = value.rstrip(".:")
    if value.lower() in _NOT_VALUES or value.startswith("--") or not any(map(str.isalnum, value)):
        return True
    if value.isdigit():
        return level != "always" and len(value) < 8
    if not _compiled(r"[A-Za-z_][\w.]*").fullmatch(value):
        return False
    if following.startswith(("(", "[")):
        return True
    if any(map(str.isdigit, value)):
        return False
    if "." in value or (strength(value) and ("_" in value or value in ("password", "token", "secret"))):
        return True
    if following.startswith((")", ",")) or (sign == " = " and "_" in value):
        return True
    return sign not in ("=", " ") and len(value) < 15 and following[:1] == " " and following[1:].isalpha()
