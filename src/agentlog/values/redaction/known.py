"""Secrets known by value: those in the environment, and those once seen under a secret name."""

import json
import os
import re
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import chain, count
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, quote_plus, unquote

from agentlog.values.redaction.fragments import Fragments, reveals
from agentlog.values.redaction.names import Strength, hides, is_chosen_by_people, strength
from agentlog.values.redaction.plain_secrets import is_plain_secret, is_rare, is_repeated_at

T = TypeVar("T")

SHORTEST = 6
_SHORTEST_PIECE = 4
_SHORTEST_START = 3
_LONGEST = 4096
CAPACITY = 256
_PLAIN_CAPACITY = 16
"""Each is searched for on its own."""
_PLAIN_TABLES = _PASSWORDS, _CODES, _SET_PASSWORDS = "plain", "plain code", "plain environment"
_MAX_CHECKED = 16_384
_SCHEME = re.compile(r"(?i)^(?:bearer|basic|token) ")
_URL_LOGIN = r"[\w+]+://(?P<user>[^\s:/]*):(?!\d+/)(?P<password>\S+)@(?P<place>[^\s?]*)"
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
    plain_learned: Iterator[int] | None = None


_this_value = _ThisValue()


class _Listing(NamedTuple):
    """The tables' secrets, by how they are found."""

    changed: object
    whole: frozenset[str]
    plain: frozenset[str]
    rare: frozenset[str]
    """The plain passwords that are hidden in any text. A code may be a postal code or an order's."""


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
        self._names: set[str] = set()
        """Of users, databases and folders. In development a password is often the project's name too."""
        # A table for each strength of name, so that page tokens cannot push out a password.
        self._tables: dict[str | None, dict[str, Fragments]] = {}
        self._index = Fragments()
        self._changed = object()
        """Another object each time a secret is written to a table."""
        self._listed: _Listing | None = None

    def learn(self, value: str, level: Strength = "always") -> None:
        if SHORTEST <= len(value) <= _LONGEST and value not in self._tables.get(level, ()):
            if level != "always" and (learned := _this_value.weak_learned) and next(learned) >= CAPACITY:
                return
            value = _SCHEME.sub("", value.strip())
            if _distinctive(value) and self._add(_spellings(value), level):
                self.learned = object()

    def learn_plain(self, value: str, level: Strength) -> None:
        """A password or a code that `learn` passes over as too common."""
        source = _CODES if level == "code" else _PASSWORDS
        if value in self._tables.get(source, ()) or not _is_plain(value) or self._is_also_a_name(value):
            return
        if (learned := _this_value.plain_learned) and next(learned) >= _PLAIN_CAPACITY:
            return
        if self._add([value], source, _PLAIN_CAPACITY):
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
        _, whole, all_plain, rare = self._listing()
        plain = {text[start:end] for start, end in spans} & all_plain
        only_plain = {word for word in plain if not any(word in secret for secret in whole)}

        def is_secret(start: int, end: int) -> bool:
            part = text[start:end]
            if part in plain and is_repeated_at(text, start, end, anywhere=part in rare):
                return True
            return (
                part not in only_plain
                and reveals(text, start, end, whole)
                and not _is_chance(text, start, end)
            )

        return [span for span in spans if is_secret(*span)]

    def holds(self, text: str) -> bool:
        """Whether the text is a known secret, with nothing missing and nothing around it."""
        listing = self._listing()
        return text in listing.whole or text in listing.rare

    def knows(self, text: str) -> bool:
        """As `holds`, but also for a password or a code that is hidden only after talk of a login."""
        listing = self._listing()
        return text in listing.whole or text in listing.plain

    def begun_in(self, text: str) -> int:
        """How many characters at the end of the text are the start of a known secret."""
        self.read_environment()
        listing = self._listing()
        sizes = (
            size
            for secret in chain(listing.whole, listing.rare)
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
            found: list[str] = []
            plain: list[str] = []
            names: set[str] = set()
            for raw_name, raw_value in now.items():
                name, value = os.fsdecode(raw_name), os.fsdecode(raw_value).strip()
                login = re.match(_URL_LOGIN, value)
                distinctive, chosen = _in_variable(name, value, login)
                names.update(_names_in(name, value, login))
                found += chain.from_iterable(map(_spellings, distinctive))
                plain += filter(_is_plain, chosen)
            self._add(found, "environment", CAPACITY + len(found))
            plain = [word for word in plain if word not in names]
            self._add(plain, _SET_PASSWORDS, _PLAIN_CAPACITY + len(plain))
            self._names = names
            self._environ = now

    def parts(self) -> set[str]:
        """A text in which `find` finds anything holds one of these."""
        index = self._index
        return index.windows | index.short

    def _listing(self) -> _Listing:
        # Read first, so that a listing which misses another thread's secret is made again.
        changed = self._changed
        if (listing := self._listed) is None or listing.changed is not changed:
            tables = {source: list(table) for source, table in list(self._tables.items())}
            passwords = [*tables.pop(_PASSWORDS, ()), *tables.pop(_SET_PASSWORDS, ())]
            plain = frozenset((*passwords, *tables.pop(_CODES, ())))
            whole = frozenset(chain.from_iterable(tables.values()))
            listing = self._listed = _Listing(changed, whole, plain, frozenset(filter(is_rare, passwords)))
        return listing

    def _is_also_a_name(self, word: str) -> bool:
        self.read_environment()
        return word in self._names

    def _add(self, spellings: list[str], source: str | None, capacity: int = CAPACITY) -> bool:
        table = self._tables.setdefault(source, {})
        is_new, cut = False, Fragments.whole if source in _PLAIN_TABLES else Fragments
        for spelling in spellings:
            # One that is seen again goes to the end, and is forgotten last.
            is_new |= (fragments := table.pop(spelling, None)) is None
            table[spelling] = fragments = fragments or cut(spelling)
            self._changed = object()  # Before the index can find it.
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
    if outer is None:
        _this_value.weak_learned, _this_value.plain_learned = count(), count()
    try:
        result = redact()
        return result if before is secrets.learned else redact()
    finally:
        if outer is None:
            _this_value.weak_learned = _this_value.plain_learned = None


def _distinctive(value: str) -> bool:
    return len(value) >= SHORTEST and not re.fullmatch(_COMMON, value)


def _is_plain(value: str) -> bool:
    return len(value) <= 16 and not _distinctive(value) and is_plain_secret(value)


def _spellings(value: str) -> list[str]:
    """As it is, and as it reads in JSON, a repr, a URL and bytes."""
    if value.isascii() and value.replace("-", "").replace("_", "").isalnum():
        return [value]
    raw = value.encode(errors="backslashreplace")
    escaped = (json.dumps(value)[1:-1], repr(value)[1:-1], repr(raw)[2:-1], raw.decode("latin-1"))
    return list(dict.fromkeys((value, *escaped, quote(raw), quote(raw, safe=""), quote_plus(raw))))


def _in_variable(name: str, value: str, login: re.Match[str] | None) -> tuple[list[str], list[str]]:
    """Its distinctive secrets, and those that a person may have chosen."""
    level = strength(name)
    found = [value] if level and hides(name, level, value) else []
    chosen = found if found and is_chosen_by_people(name, level) else []
    if not login:
        return list(filter(_distinctive, found)), chosen
    password = unquote(login["password"])
    return [*filter(_distinctive, (*found, password)), *_pieces(login["password"])], [password]


def _names_in(name: str, value: str, login: re.Match[str] | None) -> list[str]:
    if login:
        return [login["user"], *re.split("[:/]", login["place"])]
    is_folder = name == "PWD" and value.startswith("/")
    return value.split("/") if is_folder or _is_naming(name) else []


def _is_naming(variable: str) -> bool:
    return variable.endswith(("USER", "NAME", "DB", "DATABASE")) and not strength(variable)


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
