"""How a replay went."""

from __future__ import annotations

from dataclasses import dataclass

from agentlog.journal.recording import Recording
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
    went_live: bool

    @property
    def has_diverged(self) -> bool:
        return self.divergence is not None and not self.divergence.is_past_end

    @property
    def failed_again(self) -> bool:
        """The recorded failure happened, and surfaced in the same way."""
        old = self.plan.script.crash
        return old is not None and any(_is_same(old, new) for new in self.crashes)

    @property
    def passed(self) -> bool:
        """It succeeded, or got past the recorded failure before the recording ran out."""
        if self.has_diverged or self.failed_again:
            return False
        if self.plan.script.crash is None and self.unused:
            return False
        return self.divergence is not None or self.ending.closed.exit_code == 0


def _is_same(old: Crash, new: Crash) -> bool:
    in_same_function = [each.function for each in old.places[:1]] == [
        each.function for each in new.places[:1]
    ]
    return (old.type, old.how) == (new.type, new.how) and (old.message == new.message or in_same_function)
