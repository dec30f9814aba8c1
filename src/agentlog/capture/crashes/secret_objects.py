"""Objects that one frame holds under a secret name, and another as `self` or `table`."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from itertools import islice

from agentlog.capture.crashes.statements import is_data
from agentlog.values import holds_only_secrets, is_secret_name

_DEPTH = 3
_MOST_MEMBERS = 10_000
_LEAST_TEXT = 4
_SHARED = (type(None), bool, int, float, str, bytes)
"""Equal ones are often one object, so their identity tells little."""


class SecretObjects:
    """By identity. Each object is kept, so that its id is not reused."""

    def __init__(self) -> None:
        self._named: dict[int, tuple[object, str]] = {}
        self._in_the_clear: dict[int, object] = {}

    def name_for(self, name: str, value: object) -> str:
        """The name under which to describe a value that is held under this one."""
        if not is_secret_name(name):
            if found := self._named.get(id(value)):
                return found[1]
            self._in_the_clear[id(value)] = value
        elif not issubclass(type(value), _SHARED) and is_data(value) and id(value) not in self._named:
            self._add(name, value)
        return name

    def were_shown(self) -> bool:
        """One turned out to have a secret name, after it had been described under another."""
        return not self._in_the_clear.keys().isdisjoint(self._named)

    def _add(self, name: str, value: object) -> None:
        self._named[id(value)] = value, name
        if not holds_only_secrets(name):
            return
        # `secrets` has a region and a model's name too. Under "token", such a word or term stays.
        of_a_text = name if name.lower().endswith("passwords") else "token"
        for member in islice(_members(value, _DEPTH), _MOST_MEMBERS):
            if type(member) is str and len(member) >= _LEAST_TEXT:
                self._named.setdefault(id(member), (member, of_a_text))
            elif _is_a_container(member):
                self._named.setdefault(id(member), (member, name))


def _members(value: object, depth: int) -> Iterator[object]:
    """The garbage collector lists them without running any of the object's code."""
    for member in gc.get_referents(value):
        yield member
        if depth and _is_a_container(member):
            yield from _members(member, depth - 1)


def _is_a_container(value: object) -> bool:
    return (type(value) is dict or type(value) is list) and len(value) <= _MOST_MEMBERS
