"""What ties equal calls to each other, and is lost if they are compared one by one: ids, and waiting."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from agentlog.analysis.actions import arguments, values_in
from agentlog.analysis.comparison.alignment import Pair, overlap
from agentlog.analysis.comparison.canonical import canonical
from agentlog.analysis.comparison.contents import Contents
from agentlog.analysis.comparison.unseen_effects import does_more_than_it_returns, has_an_effect
from agentlog.analysis.comparison.volatile import uuids_in
from agentlog.journal.recording import Step

Uses = frozenset[tuple[object, int]]
"""Of one UUID: how often it stood in the arguments of each call."""


def with_ids_shared_otherwise(pairs: list[Pair]) -> Contents | None:
    """A call of the new run that was given a new UUID where the baseline used one again, or the reverse."""
    unequal = (pair for pair in pairs if not (pair.a and pair.b and _call(pair.a) == _call(pair.b)))
    changed = {_call(one) for pair in unequal for one in (pair.a, pair.b) if one}
    ours, theirs = (
        _uses([one for one in run if one and one.step.tag == "tool" and _call(one) not in changed])
        for run in ([pair.a for pair in pairs], [pair.b for pair in pairs])
    )
    if len({(one.step.session, one.step.lane) for calls in theirs.values() for one in calls}) > 1:
        return None  # Which worker takes which job is chance.
    return next((calls[-1] for uses, calls in theirs.items() if len(calls) != len(ours[uses])), None)


def no_longer_waiting(both: list[tuple[Contents, Contents]]) -> Iterator[tuple[Contents, Contents]]:
    """Calls of the new run that overlap, though they are about one thing and one of them changes it."""
    lanes: dict[object, list[tuple[Contents, Contents]]] = defaultdict(list)
    twins = Counter(_call(a) for a, _ in both)  # Equal calls of several tasks may be paired either way.
    for a, b in both:
        if a.step.tag == "tool" and not a.step.fields.get("inferred") and twins[_call(a)] == 1:
            lanes[a.step.session, a.step.parent, a.step.lane].append((a, b))
    for (old_first, first), (old_second, second) in (
        two for lane in lanes.values() for two in pairwise(lane)
    ):
        is_new = overlap([first, second]) and not overlap([old_first, old_second])
        if is_new and first.kind != second.kind and _may_clash(first.step, second.step):
            yield first, second


def _call(one: Contents) -> object:
    return one.kind, one.input_key


def _uses(calls: list[Contents]) -> dict[Uses, list[Contents]]:
    """The last call of each UUID that was used in this way. Concurrent calls have no order to go by."""
    counts: dict[str, Counter[object]] = defaultdict(Counter)
    last = {}
    for one in calls:
        for uuid in uuids_in(canonical(one.given)):
            counts[uuid][_call(one)] += 1
            last[uuid] = one
    found: dict[Uses, list[Contents]] = defaultdict(list)
    for uuid, count in counts.items():
        found[frozenset(count.items())].append(last[uuid])
    return found


def _may_clash(one: Step, two: Step) -> bool:
    acts = any(has_an_effect(call.name) or does_more_than_it_returns(call) for call in (one, two))
    return acts and not values_in(arguments(one)).isdisjoint(values_in(arguments(two)))
