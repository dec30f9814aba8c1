"""One process's place in a replay: it takes calls from the script, and stops the program when it cannot."""

from __future__ import annotations

import contextlib
import functools
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NoReturn

from agentlog.capture import lifecycle
from agentlog.capture.state.open_step import OpenStep
from agentlog.journal.records import Notice
from agentlog.replay.call_index import Index, Keys
from agentlog.replay.playback import progress
from agentlog.replay.playback.turns import Turns
from agentlog.replay.script import AnyEntry, Plan
from agentlog.replay.shared_state import DIVERGED, Divergence, SharedState
from agentlog.values.redaction import RULES_VERSION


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

    @functools.cached_property
    def _index(self) -> Index:
        return Index(self.script)

    @property
    def is_live(self) -> bool:
        return self.plan.live_from is not None and self.shared.has("live")

    def take(
        self, keys: Keys, step: OpenStep, is_same: Callable[[AnyEntry], bool]
    ) -> tuple[int, AnyEntry] | None:
        """Claims the earliest equal call that no process has had yet.

        If the keys find none in a recording under other redaction rules, `is_same` is asked about each.
        """
        if self.shared.is_stopped():
            raise ReplayStopped("the replay has stopped")
        around = self.tools_around(step.parent)
        out_of_reach = self.skipped.difference(around)
        for indexes, is_loose in self._candidates(keys, step.start.name, is_same):
            for is_fussy in (True, False):
                for index in indexes[:]:
                    entry = self.script.calls[index]
                    if entry.inside != around if is_fussy else not out_of_reach.isdisjoint(entry.inside):
                        continue
                    is_ours = self.shared.mark("claimed", index)
                    with contextlib.suppress(ValueError):  # Another thread has removed it.
                        indexes.remove(index)
                    if not is_ours:
                        continue
                    if is_loose:
                        self.shared.report("loose", entry.label)
                    if self.plan.tries_fix:
                        self._sites.add(progress.own_stack())
                    self.turns.follow(index, step)
                    return index, entry
        return None

    def _candidates(
        self, keys: Keys, name: str, is_same: Callable[[AnyEntry], bool]
    ) -> Iterator[tuple[list[int], bool]]:
        yield from self._index.candidates(keys)
        if self.script.redaction == RULES_VERSION:
            return
        claimed = self.shared.claimed()
        for index, entry in enumerate(self.script.calls):
            if entry.name == name and index not in claimed and is_same(entry):
                yield [index], True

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
        return (bool(stack) and stack in self._sites) or progress.is_beyond(crash, stack)
