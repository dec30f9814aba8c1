"""Secrets known by value: those in the environment, and those once seen under a secret name."""

import json
import os
import re
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import chain, count
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus, unquote

from agentlog.values.redaction.fragments import Fragments, reveals
from agentlog.values.redaction.names import Strength, hides, strength

T = TypeVar("T")

SHORTEST = 6
_SHORTEST_PIECE = 4
_SHORTEST_START = 3
_LONGEST = 4096
CAPACITY = 256
_MAX_CHECKED = 16_384
_SCHEME = re.compile(r"(?i)^(?:bearer|basic|token) ")
# Values that ordinary text also holds: words, short numbers, placeholders and paths.
_COMMON = (
    r"[A-Z]?[a-z]{,15}|[A-Z]{,15}|\D{,7}|[\d.:\- ]{,11}|[<${].*[>}]|(.)\1+"
    r"|~?(/[\w.-]+)+/[a-z_.-]+|.*<redacted:.*"
    r"|(?i:password\d*|sha\d+|base\d+|oauth\d|(your|my|not|no)[-_ ](api[-_ ])?"
    r"(key|token|needed|required|set)([-_ ]here)?)"
)


class _ThisValue(threading.local):
    """No context variable, since a finalizer that sets one can crash Python 3.11."""

    weak_learned: Iterator[int] | None = None
    """Of thousands of tokens in one value, only the first are worth remembering."""


_this_value = _ThisValue()


class KnownSecrets:
    """Each change is one operation on a built-in, so that threads and forked children need no lock."""

    def __init__(self) -> None:
        self.learned = object()
        self.version = object()
        """Another object whenever there is more to find, from the environment too."""
        self.shortest = SHORTEST
        """No shorter text holds one."""
        self.checked: set[Hashable] = set()
        self._environ: dict[Any, Any] = {}
        # A table for each strength of name, so that page tokens cannot push out a password.
        self._tables: dict[str | None, dict[str, Fragments]] = {}
        self._index = Fragments()

    def learn(self, value: str, level: Strength = "always") -> None:
        if SHORTEST <= len(value) <= _LONGEST and value not in self._tables.get(level, ()):
            if level != "always" and (learned := _this_value.weak_learned) and next(learned) >= CAPACITY:
                return
            value = _SCHEME.sub("", value.strip())
            if _distinctive(value) and self._add(_spellings(value), level):
                self.learned = object()

    def learn_pieces(self, password: str) -> None:
        """Of a password as it stands in a URL."""
        if (pieces := _pieces(password)) and self._add(pieces, "pieces"):
            self.learned = object()

    def find(self, text: str) -> list[tuple[int, int]]:
        """Where the text holds a known secret, or a long part of one."""
        self.read_environment()
        spans = self._index.find(text)
        if not spans:
            return spans
        whole = list(chain.from_iterable(map(list, list(self._tables.values()))))
        return [span for span in spans if reveals(text, *span, whole) and not _is_chance(text, *span)]

    def holds(self, text: str) -> bool:
        """Whether the text is a known secret, with nothing missing and nothing around it."""
        return any(text in table for table in list(self._tables.values()))

    def begun_in(self, text: str) -> int:
        """How many characters at the end of the text are the start of a known secret."""
        self.read_environment()
        sizes = (
            size
            for table in list(self._tables.values())
            for secret in list(table)
            if secret[:_SHORTEST_START] in text[-len(secret) :]
            for size in range(_SHORTEST_START, len(secret))
            if text.endswith(secret[:size])
        )
        return max(sizes, default=0)

    def read_environment(self) -> None:
        # Comparing the dict behind os.environ is far cheaper than decoding each variable again.
        live: Mapping[Any, Any] = getattr(os.environ, "_data", os.environ)
        if live != self._environ:
            now = dict(live)
            found = [
                spelling
                for name, value in now.items()
                for secret in _in_variable(os.fsdecode(name), os.fsdecode(value).strip())
                for spelling in _spellings(secret)
            ]
            self._add(found, "environment", CAPACITY + len(found))
            self._environ = now

    def parts(self) -> set[str]:
        """A text in which `find` finds anything holds one of these."""
        index = self._index
        return index.windows | index.short

    def _add(self, spellings: list[str], source: str | None, capacity: int = CAPACITY) -> bool:
        table = self._tables.setdefault(source, {})
        is_new = False
        for spelling in spellings:
            # One that is seen again goes to the end, and is forgotten last.
            is_new |= (fragments := table.pop(spelling, None)) is None
            table[spelling] = fragments = fragments or Fragments(spelling)
            self._index.add(fragments)
            if len(spelling) < SHORTEST:
                self.shortest = _SHORTEST_PIECE
        if len(table) > 2 * capacity:
            for spelling in list(table)[:-capacity]:
                table.pop(spelling, None)
            self._index = self._indexed(Fragments())
            self._indexed(self._index)  # For what another thread learned meanwhile.
        if is_new:
            self.version = object()
            self.checked.clear()
        return is_new

    def _indexed(self, index: Fragments) -> Fragments:
        for table in list(self._tables.values()):
            for fragments in list(table.values()):
                index.add(fragments)
        return index


def mark() -> object:
    """Another object, by identity, once a further secret has been learned."""
    return secrets.learned


def checked() -> set[Hashable]:
    """For whatever needs no further search. It is emptied once a further secret is known."""
    secrets.read_environment()
    if len(secrets.checked) > _MAX_CHECKED:
        secrets.checked.clear()
    return secrets.checked


def settled(redact: Callable[[], T]) -> T:
    """Runs `redact` again if it learned a secret, which may also stand earlier under a harmless name."""
    before, outer = secrets.learned, _this_value.weak_learned
    _this_value.weak_learned = outer or count()
    try:
        result = redact()
        return result if before is secrets.learned else redact()
    finally:
        _this_value.weak_learned = outer


def _distinctive(value: str) -> bool:
    return len(value) >= SHORTEST and not re.fullmatch(_COMMON, value)


def _spellings(value: str) -> list[str]:
    """As it is, and as it reads in JSON, a repr, a URL and bytes."""
    if value.isascii() and value.replace("-", "").replace("_", "").isalnum():
        return [value]
    raw = value.encode(errors="backslashreplace")
    escaped = (json.dumps(value)[1:-1], repr(value)[1:-1], repr(raw)[2:-1], raw.decode("latin-1"))
    return list(dict.fromkeys((value, *escaped, quote(raw), quote(raw, safe=""), quote_plus(raw))))


def _in_variable(name: str, value: str) -> list[str]:
    level = strength(name)
    found = [value] if level and hides(name, level, value) else []
    if not (login := re.match(r"[\w+]+://[^\s:/]*:(?!\d+/)(\S+)@", value)):
        return list(filter(_distinctive, found))
    return [*filter(_distinctive, (*found, unquote(login[1]))), *_pieces(login[1])]


def _pieces(password: str) -> list[str]:
    """A URL's parser cuts a password at these signs, and then reports a piece as the port or the host."""
    # With a further @ in the URL, its port, host and path were taken for the password too.
    pieces = re.split(r"[#/?@]", re.sub(r"@[^/?]*+[/?].*", "", password))
    if len(pieces) == 1 or re.match(r"\d+/", password):
        return []
    is_ordinary = re.compile(r"[A-Z]?[a-z._-]*|[A-Z_]+|[\d.:]+|[${].*|.*=.*").fullmatch
    return [piece for piece in pieces if len(piece) >= _SHORTEST_PIECE and not is_ordinary(piece)]


def _is_chance(text: str, start: int, end: int) -> bool:
    """So short a piece also turns up inside hashes and base64."""
    around = text[max(start - 1, 0) : start] + text[end : end + 1]
    return end - start < SHORTEST and any(map(str.isalnum, around))


secrets = KnownSecrets()
