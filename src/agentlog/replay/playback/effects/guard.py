"""Decides whether the running code may have an effect, and stops the replay where it may not."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

import msgspec

from agentlog.capture import sources, steps
from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import OpenStep
from agentlog.originals import os
from agentlog.replay.playback import progress
from agentlog.replay.playback.player import Player
from agentlog.replay.shared_state import Divergence
from agentlog.values import redact_text

FOR_REAL_VARIABLE = "AGENTLOG_REPLAY_EFFECTS"
"""Set for a process that a live tool starts."""


class ReachedOutside(BaseException):
    """Ends a tool that was being tried, so that the record answers it after all."""


@dataclass(frozen=True, slots=True)
class Trial:
    """A tool that runs though the user did not ask for it, and so must have no effect."""

    is_on_record: bool = False
    has_answer: bool = False
    unrecorded: Divergence | None = None
    stack: progress.Stack = ()
    may_read: bool = True
    """A made test must not depend on the network for a call that the recording never made."""


class Guard:
    def __init__(self, player: Player) -> None:
        self.player = player
        self._trials: dict[OpenStep, Trial] = {}
        self._is_process_for_real = FOR_REAL_VARIABLE in os.environ

    def begin_trial(self, step: OpenStep, trial: Trial) -> None:
        self._trials = {each: why for each, why in [*self._trials.items()] if not each.is_finished}
        self._trials[step] = trial

    def trial(self) -> Trial | None:
        return next(filter(None, map(self._trials.get, _running_tools())), None)

    def is_in_live_tool(self) -> bool:
        """A tool that nobody wrapped is known by its function's name, or by the request that waits for it."""
        live = self.player.plan.live_tools
        if not live or self._is_process_for_real:
            return self._is_process_for_real
        if tools := [*_running_tools()]:
            return any(step.start.name in live for step in tools)
        waiting = recorder.state.tool_requests.unclaimed()
        asked = {each.call.name for each in waiting if each.asked_by == waiting[0].asked_by}
        return (bool(asked) and asked <= set(live)) or any(
            code.co_name in live for code, _ in progress.own_stack()
        )

    def allows(self) -> bool:
        """Even once the program is live, a call that is on record has had its effect."""
        if self.player.plan.allow_effects or self.is_in_live_tool():
            return True
        return self.player.is_live and not ((trial := self.trial()) and trial.is_on_record)

    def check(self, effect: str) -> None:
        """`effect` completes "would have"."""
        if not self.allows():
            self.stop(effect)

    def stop(self, effect: str) -> NoReturn:
        trial, effect = self.trial(), redact_text(effect)
        if trial is not None and trial.has_answer:
            raise ReachedOutside(effect)
        place, function = _own_place()
        tool = next((step.start.name for step in _running_tools() if step.is_answerable), None)
        advice = (
            f"--live-tool {tool} runs that tool for real"
            if tool
            else f"To have it answered from the record, wrap {function} with @agentlog.tool and record again"
        )
        said = f"{place} would have {effect}. {advice}; --allow-effects lets every effect happen"
        if trial is not None and (new := trial.unrecorded) is not None:
            self.player.stop(msgspec.structs.replace(new, reason=f"{new.reason}, and {said}"), trial.stack)
        self.player.stop(Divergence(reason=said, is_effect=True))


def is_called_from(*modules: str) -> bool:
    """Whether one of these modules or packages has a frame on the stack."""
    prefixes = tuple(f"{module}." for module in modules)
    return any(
        f"{frame.f_globals.get('__name__')}.".startswith(prefixes)
        for frame, _ in traceback.walk_stack(sys._getframe())
    )


def _running_tools() -> Iterator[OpenStep]:
    step = steps.current()
    while step is not None:
        if step.start.tag == "tool" and not step.is_finished:
            yield step
        step = step.parent


def _own_place() -> tuple[str, str]:
    """The program's line, or a library's in a thread of its own, and what to wrap."""
    if own := progress.own_stack():
        code, line = own[0]
        function = "that call in a function" if code.co_name.startswith("<") else code.co_name
        return f"{sources.locate(code.co_filename)[0]}:{line}", function
    frames = (each for each in traceback.walk_stack(sys._getframe()) if not sources.is_ours(each[0]))
    places = [f"{sources.locate(frame.f_code.co_filename)[0]}:{line}" for frame, line in frames]
    outermost = (each for each in reversed(places) if not each.startswith(("threading.py", "concurrent/")))
    return next(outermost, "the program"), "the function that leads there"
