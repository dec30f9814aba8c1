"""Secrets known by value: those in the environment, and those once seen under a secret name."""

import json
import os
import re
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus, unquote

from agentlog.values.names import strength

T = TypeVar("T")

SHORTEST = 6
_LONGEST = 4096
_CAPACITY = 256
_MAX_CHECKED = 16_384
# Values that ordinary text also holds: words, short numbers, placeholders and paths.
_COMMON = (
    r"[A-Z]?[a-z]{,15}|[A-Z]{,15}|\D{,7}|[\d.:\- ]{,11}|[<${].*[>}]|(.)\1+"
    r"|~?(/[\w.-]+)+/[a-z_.-]+|.*<redacted:.*"
    r"|(?i:password\d*|sha\d+|base\d+|oauth\d|(your|my|not|no)[-_ ](api[-_ ])?"
    r"(key|token|needed|required|set)([-_ ]here)?)"
)


class KnownSecrets:
    """Tuples are replaced, never changed, so that threads and forked children need no lock."""

    def __init__(self) -> None:
        self.learned: tuple[str, ...] = ()
        self._environ: dict[Any, Any] = {}
        self._from_environ: tuple[str, ...] = ()
        self.checked: set[Hashable] = set()

    def learn(self, value: str) -> None:
        if SHORTEST <= len(value) <= _LONGEST and value not in self.learned:
            value = re.sub(r"(?i)^(bearer|basic|token) ", "", value.strip())
            if value not in self.learned and _distinctive(value):
                self.learned = (*self.learned, *_spellings(value))[-_CAPACITY:]
                self.checked.clear()

    def all(self) -> tuple[str, ...]:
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
            self._from_environ = tuple(dict.fromkeys((*self._from_environ[-_CAPACITY:], *found)))
            self._environ = now
            self.checked.clear()
        return self._from_environ + self.learned


def mark() -> object:
    """Another object, by identity, once a further secret has been learned."""
    return secrets.learned


def checked() -> set[Hashable]:
    """For whatever needs no further search. It is emptied once a further secret is known."""
    secrets.all()
    if len(secrets.checked) > _MAX_CHECKED:
        secrets.checked.clear()
    return secrets.checked


def settled(redact: Callable[[], T]) -> T:
    """Runs `redact` again if it learned a secret, which may also stand earlier under a harmless name."""
    before = secrets.learned
    result = redact()
    return result if before is secrets.learned else redact()


def _distinctive(value: str) -> bool:
    return len(value) >= SHORTEST and not re.fullmatch(_COMMON, value)


def _spellings(value: str) -> list[str]:
    """As it is, and as it reads in JSON, a repr, a URL and bytes."""
    raw = value.encode(errors="backslashreplace")
    escaped = (json.dumps(value)[1:-1], repr(value)[1:-1], repr(raw)[2:-1], raw.decode("latin-1"))
    return list(dict.fromkeys((value, *escaped, quote(raw), quote(raw, safe=""), quote_plus(raw))))


def _in_variable(name: str, value: str) -> list[str]:
    named = strength(name) or (name.endswith(("_KEY", "_PAT")) and len(value) >= 16)
    found = [value] if named else []
    if login := re.match(r"[\w+]+://[^\s:/@]*:([^\s/]+)@", value):
        found.append(unquote(login[1]))
    return list(filter(_distinctive, found))


secrets = KnownSecrets()
