"""How a replay went."""

from __future__ import annotations

from dataclasses import dataclass

from agentlog.analysis.tasks.task_list import Task
from agentlog.journal.recording import Recording
from agentlog.replay.crashes import is_same
from agentlog.replay.script import AnyEntry, Crash, Plan
from agentlog.replay.shared_state import Divergence
from agentlog.supervisor.traced_process import Ending


@dataclass(frozen=True, slots=True)
class Outcome:
    plan: Plan
    ending: Ending
    recording: Recording
    """The new session."""
    divergence: Divergence | None
    crashes: list[Crash]
    """The new session's failures, the most important first."""
    claimed: set[int]
    """The indexes of the recorded calls that the program made."""
    unused: list[AnyEntry]
    """Recorded calls that the program never made."""
    loose: list[str]
    redacted: list[str]
    """Labels of the calls that matched loosely, and of those whose answer held a redacted value."""
    changed_tools: list[str]
    unrecorded_tools: list[str]
    """Those that were run, while trying a fix, with arguments that the recording does not hold."""
    raising_tools: list[str]
    """Those whose recorded exception was raised again."""
    unanswered_tools: list[str]
    """A framework's tools that ran, since their recorded result cannot be rebuilt."""
    held_back: list[str]
    """The effect that each changed tool was stopped at, to be answered from the record instead."""
    scratch_files: list[str]
    went_live: bool
    live_at: str | None
    """The call, not on record, at which a continued replay went live."""
    reused: list[str]
    """The tools that had a call on record after that."""
    task: Task | None = None
    """The script's own task, in the new session."""

    @property
    def has_diverged(self) -> bool:
        return self.divergence is not None and not self.divergence.is_past_end

    def was_held_back(self, tool: str) -> bool:
        return any(effect.startswith(f"{tool} would have ") for effect in self.held_back)

    @property
    def failed_nearby(self) -> bool:
        """Another failure surfaced as the recorded one did, from one of its functions."""
        old = self.plan.script.crash or self.plan.script.fixed
        if old is None or old.was_handled:
            return False
        functions = {(place.file, place.function) for place in old.places}
        places = (place for new in self.crashes if new.how == old.how for place in new.places)
        return any((place.file, place.function) in functions for place in places)

    @property
    def failed_again(self) -> bool:
        """The recorded failure happened, and surfaced in the same way."""
        old = self.plan.script.crash or self.plan.script.fixed
        return old is not None and any(is_same(old, new) for new in self.crashes)
