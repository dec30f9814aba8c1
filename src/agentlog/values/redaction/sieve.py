"""Rules out most texts in one pass, before any rule reads them. It may catch too much, but never too little.

Python's `re` tries a pattern's branches one by one, and Rust's tries them all at once. pydantic-core has that
engine, and the models' SDKs load it. A program that has not is spared the import, and the rules read it all.
"""

import re
import string
import sys
from collections.abc import Callable, Iterable

from agentlog import settings
from agentlog.interrupts import is_injected
from agentlog.values.redaction import known
from agentlog.values.redaction.clues import listed_clues
from agentlog.values.redaction.shapes import SECRET_SHAPES

CHARS_BEFORE_COMPILING = 100_000
"""Compiling costs about as much as it saves on this much text."""
_CHARS_FOR_A_CALL = 100
_MAX_KNOWN_PARTS = 1500
"""With more, the automaton would outgrow the engine's cache."""
_MAX_NAMES = 4096
_MAX_NAME_CHARS = 100
_SHORTEST_KEY = 12
# Text with one of these is decoded, and read again.
_ENCODINGS = ("%", "\x1b", "[0m")


class Sieve:
    """For one set of known secrets and secret names."""

    __slots__ = ("_chars_read", "_is_caught", "clean_names", "extra_names", "harmless_keys", "version")

    def __init__(self, version: object, extra_names: tuple[str, ...]) -> None:
        self.version, self.extra_names = version, extra_names
        self.clean_names: set[str] = set()
        """Identifiers that hold no secret. The same few come with every step."""
        self.harmless_keys: set[str] = set()
        """Keys that neither hold a secret nor name one."""
        self._chars_read = 0
        self._is_caught: Callable[[bytes], bool] | None = None

    @property
    def is_ready(self) -> bool:
        return self._is_caught is not None

    def passes(self, text: str) -> bool:
        """True only if no rule would find a secret in it."""
        if self._is_caught is not None:
            return not self._is_caught(text.encode("ascii", "replace"))
        self._chars_read += len(text) + _CHARS_FOR_A_CALL
        if self._chars_read > CHARS_BEFORE_COMPILING:
            self._chars_read = 0
            self._is_caught = _compiled(self.extra_names)
        return False


def current() -> Sieve:
    global _current
    known.secrets.read_environment()
    version, extra_names = known.secrets.version, settings.current().redact
    if (found := _current).version is not version or found.extra_names != extra_names:
        found = _current = Sieve(version, extra_names)
    return found


def remember(names: set[str], name: str) -> None:
    if len(name) <= _MAX_NAME_CHARS:
        if len(names) >= _MAX_NAMES:
            names.clear()
        names.add(name)


def _compiled(extra_names: tuple[str, ...]) -> Callable[[bytes], bool] | None:
    validator = getattr(sys.modules.get("pydantic_core"), "SchemaValidator", None)
    if validator is None or len(parts := known.secrets.parts()) > _MAX_KNOWN_PARTS:
        return None
    clues = "|".join(
        _literal(word.decode()) + _consumed(after.decode()) for _, word, after in listed_clues(extra_names)
    )
    branches = (f"(?i:{clues})", *_key_starts(), *map(_literal, (*_ENCODINGS, *sorted(parts))))
    schema = {"type": "str", "pattern": f"(?-u){'|'.join(branches)}", "regex_engine": "rust-regex"}
    try:
        is_caught: Callable[[bytes], bool] = validator(schema).isinstance_python
        # It says no to input that it cannot take, so a release that took no bytes would pass everything.
        return is_caught if is_caught(b"my Password is") else None
    except Exception as error:
        if is_injected(error):
            raise
        return None


def _key_starts() -> Iterable[str]:
    for shape in SECRET_SHAPES:
        for start in shape.starts.split():
            yield rf"{_literal(start)}[\w+/.-]{{{max(_SHORTEST_KEY - len(start), 0)}}}"


def _consumed(lookahead: str) -> str:
    """The engine cannot look ahead. A condition that has no other form is left out, which catches more."""
    if lookahead.startswith("(?="):
        return "(?:" + lookahead[3:].replace(r"\S", r"[[:ascii:]--\s]")
    if lookahead == "(?![a-z])":
        return _none_of(list(string.ascii_lowercase))
    words = re.match(r"\(\?!([a-z|]+)\)", lookahead)
    return _none_of(words[1].split("|")) if words else ""


def _none_of(words: list[str]) -> str:
    """Matches as soon as the text ends, or has parted from each of them."""
    firsts = sorted({word[0] for word in words})
    branches = ["$", f"[[:ascii:]--[{''.join(firsts)}]]"]
    for first in firsts:
        if all(rests := [word[1:] for word in words if word[0] == first]):
            branches.append(first + _none_of(rests))
    return f"(?:{'|'.join(branches)})"


def _literal(text: str) -> str:
    ascii_only = text.encode("ascii", "replace").decode()
    return "".join(each if each.isalnum() else rf"\x{ord(each):02x}" for each in ascii_only)


_current = Sieve(None, ())
