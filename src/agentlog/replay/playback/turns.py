"""Lets concurrent calls end in the order they did, since a program may use results as they come."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator

from agentlog.capture.state.open_step import OpenStep
from agentlog.replay.shared_state import SharedState

MAX_IDLE_SECONDS = 1.5
"""With no call beginning or ending for so long, the program is taken to have changed its order."""
BUSY_SECONDS = 10
"""The same, once the call that is waited for has begun."""
POLL_SECONDS = 0.002
SETTLE_SECONDS = 0.005
"""For the call before to hand its result on."""


class Turns:
    def __init__(self, shared: SharedState) -> None:
        self._shared = shared
        self._steps: dict[int, OpenStep] = {}
        self._moved = 0.0

    def follow(self, index: int, step: OpenStep) -> None:
        self._steps[index] = step
        self._moved = time.monotonic()

    def wait(self, index: int, after: int | None) -> None:
        for seconds in self._pauses(index, after):
            time.sleep(seconds)

    async def wait_async(self, index: int, after: int | None) -> None:
        for seconds in self._pauses(index, after):
            await sleep(seconds)

    def _pauses(self, index: int, after: int | None) -> Iterator[float]:
        if after is not None:
            while not self._has_ended(after) and time.monotonic() < self._moved + self._patience(after):
                yield POLL_SECONDS
            self._moved = time.monotonic()
            yield SETTLE_SECONDS
        self._shared.mark("ended", index)

    def _patience(self, index: int) -> float:
        return BUSY_SECONDS if self._shared.has("claimed", index) else MAX_IDLE_SECONDS

    def _has_ended(self, index: int) -> bool:
        step = self._steps.get(index)
        return step.is_finished if step else self._shared.has("ended", index)


async def sleep(seconds: float) -> None:
    """Under whichever event loop the program has."""
    asyncio = sys.modules.get("asyncio")
    await (asyncio if asyncio and asyncio._get_running_loop() else sys.modules["trio"]).sleep(seconds)
