"""Secrets known by value: those in the environment, and those once seen under a secret name."""

import os
import re
from collections.abc import Mapping
from typing import Any

from agentlog.values.names import strength

SHORTEST = 8
_LONGEST = 4096
_CAPACITY = 256
_COMMON = (
    r"(?i)[a-z]{,15}|[\d.:\- ]{,11}|password\d*|(your|my|not|no)[-_ ](api[-_ ])?"
    r"(key|token|needed|required|set)([-_ ]here)?|[<${].*[>}]|(.)\5+|~?(/[\w.-]+)+/[a-z_.-]+|.*<redacted:.*"
)


class KnownSecrets:
    """Tuples are replaced, never changed, so that threads and forked children need no lock."""

    def __init__(self) -> None:
        self.learned: tuple[str, ...] = ()
        self._environ: dict[Any, Any] = {}
        self._from_environ: tuple[str, ...] = ()

    def learn(self, value: str) -> None:
        if len(value) <= _LONGEST:
            value = re.sub(r"(?i)^(bearer|basic|token) ", "", value.strip())
            if value not in self.learned and _distinctive(value):
                self.learned = (*self.learned[1 - _CAPACITY :], value)

    def all(self) -> tuple[str, ...]:
        # Comparing the dict behind os.environ is far cheaper than decoding each variable again.
        live: Mapping[Any, Any] = getattr(os.environ, "_data", os.environ)
        if live != self._environ:
            now = dict(live)
            decoded = ((os.fsdecode(name), os.fsdecode(value).strip()) for name, value in now.items())
            found = (value for name, value in decoded if _secret_variable(name, value))
            self._from_environ = tuple(dict.fromkeys((*self._from_environ[-_CAPACITY:], *found)))
            self._environ = now
        return self._from_environ + self.learned


def _distinctive(value: str) -> bool:
    return len(value) >= SHORTEST and not re.fullmatch(_COMMON, value)


def _secret_variable(name: str, value: str) -> bool:
    named = strength(name) or (name.endswith(("_KEY", "_PAT")) and len(value) >= 16)
    return bool(named) and _distinctive(value)


secrets = KnownSecrets()
