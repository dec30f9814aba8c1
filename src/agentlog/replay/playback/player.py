"""One process's place in a replay: it takes calls from the script, and stops the program when it cannot."""

from __future__ import annotations

import contextlib
import functools
from collections import Counter
from collections.abc import Iterator
from typing import NoReturn

from agentlog.capture import lifecycle
from agentlog.capture.state.open_step import OpenStep
from agentlog.journal.records import Notice
from agentlog.replay.call_index import Index, Keys
from agentlog.replay.markers import Pairing, is_same
from agentlog.replay.playback import progress
from agentlog.replay.playback.turns import Turns
from agentlog.replay.script import AnyEntry, ModelEntry, Plan, ToolEntry
from agentlog.replay.shared_state import DIVERGED, Divergence, SharedState
from agentlog.replay.withheld_secrets import Guess, WithheldSecrets
from agentlog.values.redaction import RULES_VERSION

Taken = tuple[int, AnyEntry]
"""A recorded call, with its index."""


class ReplayStopped(SystemExit):
    """An exit, so that `except Exception` and the SDKs' retries miss it, and Python prints nothing."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.code = DIVERGED


class Player:
    def __init__(self, shared: SharedState, plan: Plan) -> None:
        self.shared, self.plan, self.script = shared, plan, plan.script
        self.turns = Turns(shared)
        self.skipped: set[str] = set()
        """Tools that were answered from the record, so that what ran inside them will not be asked for."""
        self.substitutes: Counter[str] = Counter()
        """How often each tool has run for real with arguments that were not recorded."""
        self._sites: set[progress.Stack] = set()
        lanes = {entry.lane for entry in self.script.calls}
        self._lanes = lanes if len(lanes) > 1 else set()

    @functools.cached_property
    def _index(self) -> Index:
        # A fix may change nothing but a date, and its test must tell the two apart.
        return Index(self.script, minds_dates=self.plan.continues or self.script.was_updated)

    @functools.cached_property
    def _withheld(self) -> WithheldSecrets:
        return WithheldSecrets(self.script, self.plan.running_tools)

    @property
    def is_live(self) -> bool:
        return self.plan.may_go_live and self.shared.has("live")

    def take(self, keys: Keys, step: OpenStep, pair: Pairing) -> Taken | None:
        """Claims the earliest equal call that no process has had yet.

        If the keys find none, each is compared through `pair`, since the run may have redacted it otherwise.
        """
        if self.shared.is_stopped():
            raise ReplayStopped("the replay has stopped")
        if self.plan.continues:
            return self._claim_or_go_live(keys, step, pair)
        taken = self.claim(keys, step, pair)
        return taken or self._claim_forked_call(step) or self._claim_for_another_task(step)

    def _claim_for_another_task(self, step: OpenStep) -> Taken | None:
        """A task that the test does not judge gets its recorded answers in turn, whatever it now asks."""
        around, session = set[tuple[str | None, str | None]](), step.session if self.script.task else None
        while session is not None:
            around.add((session.info.agent, session.info.task))
            session = session.outer
        if self.script.task is None or self.script.task.key in around:
            return None
        kind = ModelEntry if step.start.tag == "llm" else ToolEntry
        for index, entry in enumerate(self.script.calls):
            is_alike = type(entry) is kind and entry.name == step.start.name and entry.task in around
            if is_alike and self.shared.mark("claimed", index):
                self.turns.follow(index, step)
                return index, entry
        return None

    def _claim_or_go_live(self, keys: Keys, step: OpenStep, pair: Pairing) -> Taken | None:
        """Once live, the model answers. A tool call that is on record has had its effect, and is not run."""
        is_model, was_live = step.start.tag == "llm", self.is_live
        taken = None if is_model and was_live else self.claim(keys, step, pair)
        is_live_tool = not is_model and step.start.name in self.plan.live_tools
        if taken is not None and not (is_model and taken[1].status in ("running", "incomplete")):
            if was_live and not is_live_tool:
                self.shared.report("reused", taken[1].name)
            return taken
        if not is_live_tool and self.shared.mark("live"):
            self.shared.report("live at", f"step {step.start.step} ({step.start.name})")
        return None

    def _claim_forked_call(self, step: OpenStep) -> Taken | None:
        """A fix may have changed the very request that is forked. It is known by its turn."""
        index = self.plan.live_from
        if index is None or step.start.tag != "llm" or self.script.calls[index].name != step.start.name:
            return None
        claimed, holders = self.shared.claimed(), self.script.calls[index].inside
        earlier = (entry for at, entry in enumerate(self.script.calls[:index]) if at not in claimed)
        if any(entry.is_due(holders) for entry in earlier) or not self.shared.mark("claimed", index):
            return None
        return index, self.script.calls[index]

    def claim(self, keys: Keys, step: OpenStep, pair: Pairing) -> Taken | None:
        around = self.tools_around(step.parent)
        out_of_reach = self.skipped.difference(around)
        for indexes, is_loose, guesses in self._candidates(keys, step, pair):
            # Of equal calls, each caller gets its own, in whatever order the callers arrive.
            own_first = indexes[:]
            if step.start.lane in self._lanes:
                own_first.sort(key=lambda index: self.script.calls[index].lane != step.start.lane)
            for is_fussy in (True, False):
                for index in own_first:
                    entry = self.script.calls[index]
                    if entry.inside != around if is_fussy else not out_of_reach.isdisjoint(entry.inside):
                        continue
                    if is_loose and self._index.has_other_dates(index, keys):
                        continue
                    is_ours = self.shared.mark("claimed", index)
                    with contextlib.suppress(ValueError):  # Another thread has removed it.
                        indexes.remove(index)
                    if not is_ours:
                        continue
                    if is_loose:
                        self.shared.report("loose", entry.label)
                    if guesses:
                        self._withheld.keep(guesses)
                    if self.plan.tries_fix:
                        self._sites.add(progress.own_stack())
                    self.turns.follow(index, step)
                    return index, entry
        return None

    def _candidates(
        self, keys: Keys, step: OpenStep, pair: Pairing
    ) -> Iterator[tuple[list[int], bool, list[Guess]]]:
        for indexes, is_loose in self._index.candidates(keys):
            yield indexes, is_loose, []
        claimed, calls = self.shared.claimed(), self.script.calls
        has_other_rules = self.script.redaction != RULES_VERSION
        due = (index for index, entry in enumerate(calls) if entry.name == step.start.name)
        for index in sorted(set(due) - claimed, key=lambda at: (calls[at].lane != step.start.lane, at)):
            may_know_less = bool(self.skipped) or self._withheld.any_before(index)
            if not (may_know_less or has_other_rules) or (both := pair(calls[index])) is None:
                continue
            guesses = self._withheld.explain(index, *both, has_skipped_tool=bool(self.skipped))
            if guesses is not None or (has_other_rules and is_same(*both)):
                yield [index], True, guesses or []

    def tools_around(self, step: OpenStep | None) -> list[str]:
        names = []
        while step is not None:
            if step.start.tag == "tool" and step.start.name in self.script.fingerprints:
                names.append(step.start.name)
            step = step.parent
        return names

    def stop(self, divergence: Divergence, stack: progress.Stack | None = None) -> NoReturn:
        """`stack` is where a tool was called that is stopped in the middle of its run."""
        if self.plan.tries_fix and divergence.entry is None and not self.shared.is_stopped():
            divergence.is_past_end = self._is_past_end(divergence.name, stack or progress.own_stack())
        self.shared.stop(divergence)
        lifecycle.own_session().write(Notice(text=f"the replay stopped: {divergence.reason}"))
        raise ReplayStopped(divergence.reason)

    def _is_past_end(self, name: str, stack: progress.Stack) -> bool:
        crash, claimed = self.script.crash, self.shared.claimed()
        calls = enumerate(self.script.calls)
        due = Counter(entry.name for index, entry in calls if index not in claimed and entry.is_due(()))
        if crash is None or due - (self.substitutes - Counter([name])):
            return False
        return progress.is_beyond(crash, stack, is_repeated=bool(stack) and stack in self._sites)
