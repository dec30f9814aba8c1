"""What one recorded call returned, yielded or raised, given to the program again."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator, Generator
from typing import Any, NoReturn

import msgspec

from agentlog.capture.tools.calls import Function, ToolKind
from agentlog.replay.playback import exceptions, turns
from agentlog.replay.playback.player import Player
from agentlog.replay.script import ToolEntry
from agentlog.replay.shared_state import Divergence
from agentlog.values import RestoreError, redact_text, restore


class Answer:
    def __init__(self, player: Player, index: int, entry: ToolEntry) -> None:
        self._player, self._index, self._entry = player, index, entry

    def function(self, kind: ToolKind) -> Function:
        kinds: dict[str, Function] = {
            "plain": self.plain,
            "coroutine": self.coroutine,
            "generator": self.generator,
            "async generator": self.async_generator,
            "future": self.future,
        }
        return kinds.get(self._entry.returns or kind, self.plain) if kind == "plain" else kinds[kind]

    def can_be_rebuilt(self) -> bool:
        try:
            restore(self._entry.result)
            if self._entry.raised is not None:
                exceptions.rebuild(self._entry.raised, self._entry.message, self._stop)
        except RestoreError:
            return False
        return self._entry.lacks is None

    def at_once(self) -> Any:
        return self._end(self._entry.result)

    def plain(self, /, *_: object, **__: object) -> Any:
        if self._entry.status == "cancelled":
            time.sleep(self._entry.cancel_seconds)
        self._player.turns.wait(self._index, self._entry.after)
        return self._end(self._entry.result)

    async def coroutine(self, /, *_: object, **__: object) -> Any:
        await self._await_cancellation()
        await self._player.turns.wait_async(self._index, self._entry.after)
        return self._end(self._entry.result)

    def future(self, /, *_: object, **__: object) -> Any:
        import asyncio

        return asyncio.ensure_future(self.coroutine())

    def generator(self, /, *_: object, **__: object) -> Generator[Any, Any, Any]:
        for item in self._items():  # noqa: UP028 (a list's iterator cannot be sent to)
            yield item
        return self._end(self._entry.returned)

    async def async_generator(self, /, *_: object, **__: object) -> AsyncIterator[Any]:
        for item in self._items():
            yield item
        await self._await_cancellation()
        self._end(None)

    async def _await_cancellation(self) -> None:
        if self._entry.status == "cancelled":
            await turns.sleep(self._entry.cancel_seconds)

    def _items(self) -> list[Any]:
        items = self._restored(self._entry.result or [])
        return items if type(items) is list else self._stop("it was not a generator when it was recorded")

    def _end(self, data: Any) -> Any:
        entry = self._entry
        if entry.status not in ("ok", "error"):
            self._stop("it was cancelled here" if entry.status == "cancelled" else "it never ended")
        if entry.raised is None:
            return self._restored(data)
        self._player.shared.report("raised", entry.name)
        try:
            error = exceptions.rebuild(entry.raised, entry.message, self._stop)
        except RestoreError as problem:
            self._stop(str(problem))
        raise error

    def _restored(self, data: Any) -> Any:
        if self._entry.lacks:
            self._stop(self._entry.lacks)
        if b"<redacted:" in msgspec.json.encode(data):
            self._player.shared.report("redacted", self._entry.label)
        try:
            return restore(data)
        except RestoreError as problem:
            self._stop(str(problem))

    def _stop(self, why: str) -> NoReturn:
        name = self._entry.name
        reason = f"{name} cannot be answered from the record: {redact_text(why)}; pass --live-tool {name}"
        self._player.stop(Divergence(reason=reason, entry=self._index))
