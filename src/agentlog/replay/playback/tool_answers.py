"""Decides, for each call of a wrapped tool or of a framework's, whether the record answers it or it runs."""

from __future__ import annotations

import functools
from typing import Any

import msgspec

from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import OpenStep
from agentlog.capture.tools import fingerprints
from agentlog.capture.tools.calls import Function, ToolKind
from agentlog.replay import call_index, markers
from agentlog.replay.playback import progress
from agentlog.replay.playback.effects.guard import Guard, ReachedOutside, Trial
from agentlog.replay.playback.recorded_answer import Answer
from agentlog.replay.script import ModelEntry, ToolEntry
from agentlog.replay.shared_state import Divergence


class ToolAnswers:
    def __init__(self, guard: Guard) -> None:
        self._guard, self._player = guard, guard.player

    def __call__(
        self, step: OpenStep, fingerprint: str, function: Function, kind: ToolKind
    ) -> Function | None:
        player, plan, name = self._player, self._player.plan, step.start.name
        recorded = player.script.fingerprints.get(name)
        if recorded is None and (step.function is not None or name in player.script.unwrapped):
            return None  # The recording holds no answer for this tool, so it runs like any other code.
        args = call_index.arguments_of(step.start.args or {}, with_digests=name in self._with_digests)
        taken = player.take(call_index.tool_keys(name, args), step, markers.paired_arguments(args))
        player.substitutes[name] += taken is None
        if name in plan.live_tools or self._is_beyond_record(taken[0] if taken else None, name):
            if taken:
                player.shared.mark("ended", taken[0])
            return None
        if has_changed := fingerprints.has_changed(recorded, fingerprint):
            player.shared.report("changed", name)
        is_tried = (has_changed and plan.tries_fix) or name in plan.tried_tools
        if taken is None:
            self._run_unrecorded(step, args, is_tried)
            return None
        index, entry = taken
        assert isinstance(entry, ToolEntry)
        answer = Answer(player, index, entry)
        if entry.kind == "framework" and not answer.can_be_rebuilt():
            player.shared.report("unanswered", name)
            is_tried = True
        is_tried |= plan.tries_fix and entry.kind == "framework" and name in self._agents
        if not is_tried:
            player.skipped.add(name)
            if entry.complaint is not None:
                recorder.state.server_errors.add(name, step.start.args or {}, entry.complaint)
                player.shared.report("raised", name)
            return answer.function(kind)
        player.shared.mark("ended", index)
        is_one_value = kind in ("plain", "coroutine") and entry.returns is None
        has_answer = is_one_value and entry.status == "ok" and answer.can_be_rebuilt()
        self._guard.begin_trial(step, Trial(is_on_record=True, has_answer=has_answer))
        return self._or_else(function, answer, name, kind) if has_answer else None

    @functools.cached_property
    def _with_digests(self) -> set[str]:
        """The tools whose recorded arguments have any. Earlier releases kept none."""
        entries = (entry for entry in self._player.script.calls if isinstance(entry, ToolEntry))
        return {entry.name for entry in entries if b'"digest":' in msgspec.json.encode(entry.args)}

    @functools.cached_property
    def _agents(self) -> set[str]:
        """Tools that run an agent with tools of its own. A fix to those shows only if the agent runs."""
        calls = self._player.script.calls
        with_tools = {name for entry in calls if isinstance(entry, ToolEntry) for name in entry.inside}
        return with_tools & {
            name for entry in calls if isinstance(entry, ModelEntry) for name in entry.inside
        }

    def _run_unrecorded(self, step: OpenStep, args: dict[str, Any], is_tried: bool) -> None:
        """While a fix is tried, a call with no record runs, unless it reaches outside its process."""
        name = step.start.name
        reason = f"the program called {name} with arguments that the recording does not hold"
        divergence = Divergence(reason=reason, kind="tool", name=name, request=args)
        if not self._player.plan.tries_fix:
            self._player.stop(divergence)
        if not is_tried:
            self._player.shared.report("ran", name)
        trial = Trial(unrecorded=divergence, stack=progress.own_stack(), may_read=is_tried)
        self._guard.begin_trial(step, trial)

    def _or_else(self, function: Function, answer: Answer, name: str, kind: ToolKind) -> Function:
        """Changed code runs as far as its first effect. From there, only the record can say what follows."""

        def from_record(reached: ReachedOutside) -> Any:
            self._player.skipped.add(name)
            self._player.shared.report("held back", f"{name} would have {reached}")
            return answer.at_once()

        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                return function(*args, **kwargs)
            except ReachedOutside as reached:
                return from_record(reached)

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            try:
                return await function(*args, **kwargs)
            except ReachedOutside as reached:
                return from_record(reached)

        return call if kind == "plain" else call_async

    def _is_beyond_record(self, index: int | None, name: str) -> bool:
        """In a fork: it came after the forked call, or that call was made inside it."""
        plan = self._player.plan
        if plan.live_from is None or index is None:
            return index is None and self._player.is_live
        holds_fork = self._player.script.calls[index].name in plan.script.calls[plan.live_from].inside
        later = plan.script.calls[index + 1 : plan.live_from]
        return index > plan.live_from or (holds_fork and all(each.name != name for each in later))
