"""Stands in for wrapped tools, with what they returned, yielded or raised in the recording."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator, Generator
from typing import Any, NoReturn

import msgspec

from agentlog.capture.state.open_step import OpenStep
from agentlog.capture.tools.calls import Call, Function, ToolKind
from agentlog.replay import call_index, markers
from agentlog.replay.playback import exceptions, progress, turns
from agentlog.replay.playback.player import Player
from agentlog.replay.script import ToolEntry
from agentlog.replay.shared_state import Divergence
from agentlog.values import RestoreError, redact_text, restore

Trial = tuple[Divergence, progress.Stack]


class ToolAnswers:
    def __init__(self, player: Player) -> None:
        self._player = player
        self._on_trial: dict[OpenStep, Trial] = {}

    def __call__(self, call: Call, function: Function, kind: ToolKind) -> Function | None:
        player, plan, start = self._player, self._player.plan, call.step.start
        if start.name in player.script.unwrapped and start.name not in player.script.fingerprints:
            return None  # It was not wrapped in the recording, and so runs for real.
        args = call_index.arguments_of(start.args or {})
        taken = player.take(call_index.tool_keys(start.name, args), call.step, markers.same_arguments(args))
        recorded = player.script.fingerprints.get(start.name)
        has_changed = bool(
            recorded and call.fingerprint and all(recorded) and call.fingerprint not in recorded
        )
        player.substitutes[start.name] += taken is None
        if start.name in plan.live_tools or self._is_beyond_record(taken[0] if taken else None, start.name):
            if taken:
                player.shared.mark("ended", taken[0])
            return None
        if has_changed:
            player.shared.report("changed", start.name)
            if plan.tries_fix:
                return None
        if taken is None:
            reason = f"the program called {start.name} with arguments that the recording does not hold"
            divergence = Divergence(reason=reason, kind="tool", name=start.name, request=args)
            if not plan.tries_fix:
                player.stop(divergence)
            player.shared.report("ran", start.name)
            self._on_trial = {step: why for step, why in self._on_trial.items() if not step.is_finished}
            self._on_trial[call.step] = divergence, progress.own_stack()
            return None
        index, entry = taken
        assert isinstance(entry, ToolEntry)
        player.skipped.add(start.name)
        answer = _Answer(player, index, entry)
        kinds: dict[ToolKind, Function] = {
            "plain": answer.plain,
            "coroutine": answer.coroutine,
            "generator": answer.generator,
            "async generator": answer.async_generator,
        }
        return kinds[kind]

    def on_trial(self, step: OpenStep | None) -> Trial | None:
        """While a fix is tried, a call with no record runs, unless it reaches outside its process."""
        while step is not None and step not in self._on_trial:
            step = step.parent
        return self._on_trial[step] if step and not step.is_finished else None

    @property
    def has_trials(self) -> bool:
        return bool(self._on_trial)

    def _is_beyond_record(self, index: int | None, name: str) -> bool:
        """In a fork: it came after the forked call, or that call was made inside it."""
        plan = self._player.plan
        if plan.live_from is None or index is None:
            return self._player.is_live
        holds_fork = self._player.script.calls[index].name in plan.script.calls[plan.live_from].inside
        later = plan.script.calls[index + 1 : plan.live_from]
        return index > plan.live_from or (holds_fork and all(each.name != name for each in later))


class _Answer:
    def __init__(self, player: Player, index: int, entry: ToolEntry) -> None:
        self._player, self._index, self._entry = player, index, entry

    def plain(self, /, *_: object, **__: object) -> Any:
        if self._entry.status == "cancelled":
            time.sleep(self._entry.cancel_seconds)
        self._player.turns.wait(self._index, self._entry.after)
        return self._end(self._entry.result)

    async def coroutine(self, /, *_: object, **__: object) -> Any:
        await self._await_cancellation()
        await self._player.turns.wait_async(self._index, self._entry.after)
        return self._end(self._entry.result)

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
