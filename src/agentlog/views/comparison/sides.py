"""Which steps of two runs are compared. A fork of one call stands against that same call alone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from agentlog.analysis.comparison.alignment import align, own_steps
from agentlog.analysis.exchanges import is_embedding
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Fork
from agentlog.views.comparison.samples import ARM, EDITED, ORIGINAL, of_arm
from agentlog.views.lineage import expectation

WENT_LIVE = "went live"
"""A continued fork's fact: whether the program reached the call."""

Load = Callable[[str], Recording]


@dataclass(slots=True)
class Side:
    steps: list[Step]
    """Those that are set side by side."""
    calls: list[Step]
    """Those whose replies are judged: the last model call, or all the samples of one request."""
    samples: int = 0
    """How many were to be sent."""


@dataclass(slots=True)
class Sides:
    a: Side
    b: Side
    fork: Fork | None = None
    """Where B descends from A, the fork that was made of A."""
    original: str | None = None
    """The side that the other one descends from."""
    has_run: bool = True
    expected: str | None = None
    caveats: list[str] = field(default_factory=list)


def sides(a: Recording, b: Recording, load: Load | None) -> Sides:
    """`load` finds the forks that lie between the two."""
    if path := _path(b, a, load):
        found = _descended(a, b, path)
        found.fork, found.original = path[-1], "a"
    elif path := _path(a, b, load):
        found = _descended(b, a, path)
        found.a, found.b, found.original = found.b, found.a, "b"
        found.caveats.append("B is the original and A its fork, so the verdict is on undoing the edit")
    else:
        found = _unrelated(a, b)
    first = path[-1].expected_output if path[1:] else None
    found.expected = expectation(b.session) or expectation(a.session) or first
    return found


def model_calls(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.tag == "llm"]


def last_call(steps: list[Step]) -> Step | None:
    return next((step for step in reversed(model_calls(steps)) if not is_embedding(step)), None)


def _path(run: Recording, ancestor: Recording, load: Load | None) -> list[Fork]:
    """The forks that led from `ancestor` to `run`, the newest first. Empty if the store shows none."""
    path: list[Fork] = []
    fork = run.session.info.fork
    while fork and fork not in path:
        path.append(fork)
        if fork.session in ancestor.sessions:
            return path
        try:
            fork = load(fork.session).session.info.fork if load else None
        except JournalError:
            break
    return []


def _descended(parent: Recording, child: Recording, path: list[Fork]) -> Sides:
    own, first = path[0], path[-1]
    if own.continued and len(path) == 1:
        found = Sides(_whole(parent, child), _whole(child, parent))
        found.has_run = bool(next(iter(child.facts(WENT_LIVE)), _has_run(own, parent, child)))
        if not found.has_run:
            found.b.calls = []
        return found
    if any(fork.continued for fork in path):
        return _unrelated(parent, child)
    steps = [step for step in parent.steps if step.first.span == first.span]
    before = Side(steps, steps)
    if own.samples and len(path) == 1:
        # The fork sent the original again, so it holds the evidence for both sides.
        before = Side(steps, of_arm(child.steps, ORIGINAL), own.samples)
    elif steps and (arm := steps[0].fields.get(ARM)) and (sampled := parent.session.info.fork):
        before = Side(steps, of_arm(parent.steps, arm), sampled.samples)
    after = _resent(child, own)
    return Sides(before, after, has_run=bool(after.calls))


def _unrelated(a: Recording, b: Recording) -> Sides:
    ours, theirs = (_resent(run, fork) if (fork := _one_call(run)) else None for run in (a, b))
    found = Sides(ours or _whole(a, b), theirs or _whole(b, a))
    for resent, run, other in ((ours, b, found.b), (theirs, a, found.a)):
        if resent and not _one_call(run) and len(calls := model_calls(other.steps)) > 1:
            pairs = align(calls, resent.steps)
            other.steps = other.calls = [pair.a.step for pair in pairs if pair.a and pair.b]
            found.caveats += [
                f"the fork is of one call, so it is compared with step {step.number} of"
                f" {run.session.info.id}, the call most like it"
                for step in other.steps
            ]
    return found


def _one_call(run: Recording) -> Fork | None:
    fork = run.session.info.fork
    return fork if fork and not fork.continued else None


def _whole(run: Recording, other: Recording) -> Side:
    steps = own_steps(run, other)
    last = last_call(steps)
    return Side(steps, [last] if last else [])


def _resent(run: Recording, fork: Fork) -> Side:
    """Among samples, the last that was answered stands for the request."""
    calls = of_arm(run.steps, EDITED) if fork.samples else model_calls(run.steps)[-1:]
    return Side(([call for call in calls if call.status == "ok"] or calls)[-1:], calls, fork.samples)


def _has_run(fork: Fork, parent: Recording, child: Recording) -> bool:
    """A continued fork that stopped short of its call holds only replies that were replayed."""
    spans = [step.first.span for step in model_calls(parent.steps)]
    return len(model_calls(child.steps)) > (spans.index(fork.span) if fork.span in spans else 0)
