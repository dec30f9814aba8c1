"""Objects that one frame holds under a secret name, and another as `self` or `table`."""

from __future__ import annotations

import gc
from collections.abc import Iterator

from agentlog.capture.crashes.statements import is_data
from agentlog.values import holds_only_secrets, is_secret_name

_DEPTH = 3
_MOST_MEMBERS = 30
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
        elif not issubclass(type(value), _SHARED) and is_data(value):
            for each in _with_its_members(value, _DEPTH, has_secret_texts=holds_only_secrets(name)):
                self._named.setdefault(id(each), (each, name))
        return name

    def were_shown(self) -> bool:
        """One turned out to have a secret name, after it had been described under another."""
        return not self._in_the_clear.keys().isdisjoint(self._named)


def _with_its_members(value: object, depth: int, *, has_secret_texts: bool) -> Iterator[object]:
    """The garbage collector lists an object's members without running any of its code."""
    if members := gc.get_referents(value):
        yield value
    if has_secret_texts:
        yield from (one for one in members if type(one) is str and len(one) >= _LEAST_TEXT)
    for member in members[:_MOST_MEMBERS] if depth else ():
        if type(member) is dict or type(member) is list:
            yield from _with_its_members(member, depth - 1, has_secret_texts=has_secret_texts)
