"""Calls of earlier tests whose results were cached, and so can reach a later test that never makes them."""

from __future__ import annotations

import bisect
from collections import deque
from typing import NamedTuple

from agentlog.capture.calls.call_log import CallLog, LiveCall, OwnFunction

_CALLS_OF_A_FUNCTION = 16
_SELDOM = 8
"""A function behind a hand-made cache runs in no more tests than this."""


class _Store(NamedTuple):
    """A line such as `self._patterns[key] = build(key)`."""

    function: OwnFunction
    line: int


class Caches:
    def __init__(self) -> None:
        self._calls: dict[OwnFunction, deque[tuple[LiveCall, _Store | None]]] = {}

    def remember(self, log: CallLog) -> None:
        if not any(function.outline.is_cached or function.runs <= _SELDOM for function in list(log.uses)):
            return
        calls = {call.id: call for call in log.calls()}
        for call in calls.values():
            function, caller = call.use.function, calls.get(call.parent)
            store = _store_of(call, caller) if caller and function.runs <= _SELDOM else None
            if function.outline.is_cached or store:
                self._calls.setdefault(function, deque(maxlen=_CALLS_OF_A_FUNCTION)).append((call, store))

    def hits_in(self, log: CallLog) -> list[LiveCall]:
        """Those behind a decorator, and those whose caller ran in this log but skipped the line."""
        return [
            call
            for calls in self._calls.values()
            for call, store in calls
            if store is None
            or (store.function in log.uses and store.line not in log.uses[store.function].seen)
        ]


def _store_of(call: LiveCall, caller: LiveCall) -> _Store | None:
    function = caller.use.function
    at = bisect.bisect_left(caller.lines, call.id, key=lambda line: line[1]) - 1
    if at < 0 or call.use.function.outline.is_cached or function.code.co_name == "__init__":
        return None
    # The result may first go into a variable, and be stored by the next line.
    for line, _, _ in caller.lines[at : at + 2]:
        targets = function.outline[line].targets
        if names := {path[-1] for path in targets if path[1:] or path[0] not in function.code.co_varnames}:
            call.use.function.cached_in |= names
            return _Store(function, line)
    return None
