"""A baseline and a new run side by side: their paired steps, and the failures that came and went."""

from __future__ import annotations

from dataclasses import replace

from agentlog.analysis.comparison.alignment import align, own_steps
from agentlog.analysis.comparison.contents import Contents
from agentlog.analysis.comparison.ended_retries import ended_retries
from agentlog.analysis.comparison.failure_changes import FailureChanges
from agentlog.analysis.comparison.fixes import MOST_TRACED, Fix
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.tasks.task_changes import Change, TaskChanges
from agentlog.journal.recording import Recording
from agentlog.views.comparison.hidden_failures import how_hidden
from agentlog.views.comparison.metrics import metrics_delta


class RunPair:
    def __init__(self, baseline: Recording, new: Recording) -> None:
        self.baseline, self.new = _apart(baseline, new), _apart(new, baseline)
        self.tasks = TaskChanges(self.baseline, self.new)
        pairs = align(self.baseline.steps, self.new.steps, self.tasks.key_of)
        # A task that was fixed is expected to go another way.
        self.pairs = [pair for pair in pairs if self._change_of(pair.a or pair.b) != "fixed"]
        self.metrics = metrics_delta(self.baseline.steps, self.new.steps)
        old_case, new_case = self.cases = Investigation(self.baseline), Investigation(self.new)
        self.failures = FailureChanges(old_case, new_case, self.pairs)
        self.both = [(pair.a, pair.b) for pair in self.pairs if pair.a and pair.b]
        every = [(pair.a, pair.b) for pair in pairs if pair.a and pair.b]
        self.of_fixed_tasks = [(a, b) for a, b in every if self._change_of(a) == "fixed"]
        self.comparable = [(a, b) for a, b in every if a.input_key == b.input_key and is_telling(a)]
        self.retries = ended_retries(self.pairs)
        self.fix = Fix(old_case, self.failures.having("gone", "overcome", "caught"), self.pairs)
        suspect = [] if self.fix.later.changed_a_value else self.failures.having("gone")[:MOST_TRACED]
        self.hidden = {one: how for one in suspect if (how := how_hidden(one, self.new, self.pairs))}
        self.fixed = [one for one in self.failures.having("gone", "overcome") if one not in self.hidden]

    def _change_of(self, one: Contents | None) -> Change | None:
        key = one and self.tasks.key_of.get(one.step)
        return self.tasks.changes[key] if key else None


def is_telling(one: Contents) -> bool:
    """A line of text, or a stage that takes and gives nothing, says nothing about what was computed."""
    step = one.step
    has_values = bool(step.args) or one.outcome.get("result") is not None
    return step.end is not None and step.tag != "error" and (has_values or step.tag in ("tool", "llm"))


def _apart(run: Recording, other: Recording) -> Recording:
    steps = own_steps(run, other)
    others = () if steps is run.steps else other.sessions
    sessions = {name: log for name, log in run.sessions.items() if name not in others}
    return replace(run, sessions=sessions, steps=steps)
