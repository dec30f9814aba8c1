"""Pairs the steps of two runs by what they were given, since concurrent steps start in no fixed order."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from typing import TypeVar

from agentlog.analysis.actions import has_failed
from agentlog.analysis.comparison.canonical import canonical
from agentlog.analysis.comparison.contents import CALLS, Contents, Reader, lacks_requests
from agentlog.analysis.comparison.volatile import Volatile
from agentlog.journal.recording import Recording, Step

T = TypeVar("T")

NEIGHBOURS = 20
"""How far to either side of its place an unmatched step looks for its like."""
_CHARS_COMPARED = 2_000

Matches = Iterator[tuple[Contents, Contents]]


@dataclass(slots=True, eq=False)
class Pair:
    """One side is None for a step that only the other run took."""

    a: Contents | None
    b: Contents | None
    is_moved: bool = False


def own_steps(recording: Recording, other: Recording) -> list[Step]:
    """A turn that was never ended holds the next one as its child, which is no part of it here."""
    if other.session.info.id == recording.session.info.id or other.session.info.id not in recording.sessions:
        return recording.steps
    return [step for step in recording.steps if step.session.info.id not in other.sessions]


def align(a_steps: list[Step], b_steps: list[Step], task_of: Mapping[Step, Hashable] = {}) -> list[Pair]:
    """Every step of both runs once, in A's order, with B's extra steps where they came.

    Steps of different tasks are never paired.
    """
    # What one side never had is not a difference.
    in_outline = lacks_requests(a_steps) != lacks_requests(b_steps)
    a_formats, b_formats = (
        {step.request.format for step in steps if step.request} for steps in (a_steps, b_steps)
    )
    has_types = not any(step.session.info.imported for step in (*a_steps, *b_steps))
    has_functions = all(any(step.end and step.end.function for step in run) for run in (a_steps, b_steps))
    reader = partial(
        Reader,
        in_outline=in_outline,
        is_same_format=a_formats == b_formats,
        has_types=has_types,
        has_functions=has_functions,
    )
    of_a, of_b = map(reader, Volatile.pair(a_steps, b_steps))
    a = list(map(of_a.contents, a_steps))
    if any(step.session.info.fork for step in b_steps[:1]):
        of_b.earlier = of_a.earlier
    b = list(map(of_b.contents, b_steps))
    place = _places(a) | _places(b)
    # From the strongest sign of being the same step to the weakest.
    rounds: tuple[tuple[Callable[[Contents], Hashable], Callable[..., Matches]], ...] = (
        (lambda one: (one.kind, one.input_key, place[one]), _by_outcome),
        (lambda one: (one.kind, one.input_key), _by_outcome),
        (lambda one: (one.kind, place[one], one.sent.last), _by_likeness),
        (lambda one: (one.kind, place[one]), _by_likeness),
        (lambda one: one.kind, _by_likeness),
    )
    b_of: dict[Contents, Contents] = {}
    for sign, match in rounds:
        key = partial(_within_task, task_of, sign)
        taken = set(b_of.values())
        theirs = _grouped((one for one in b if one not in taken), key)
        for label, ours in _grouped((one for one in a if one not in b_of), key).items():
            if label in theirs:
                b_of.update(match(ours, theirs[label]))
    pairs = _merged(a, b, b_of)
    _mark_moves(pairs)
    return pairs


def _within_task(
    task_of: Mapping[Step, Hashable], sign: Callable[[Contents], Hashable], one: Contents
) -> Hashable:
    return task_of.get(one.step), sign(one)


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> dict[Hashable, list[T]]:
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _places(run: list[Contents]) -> dict[Contents, int]:
    """Equal for steps that ran inside calls with the same names and inputs."""
    inside: dict[Step | None, int] = {}
    places = {}
    for one in run:
        places[one] = inside.get(one.step.parent, 0)
        inside[one.step] = hash((places[one], one.kind, one.input_key))
    return places


def _by_outcome(ours: list[Contents], theirs: list[Contents]) -> Matches:
    """For calls with equal input. As many, one after another, are held to their order."""
    if len(ours) == len(theirs) and not (overlap(ours) or overlap(theirs)):
        yield from zip(ours, theirs, strict=True)
        return
    waiting = {key: deque(group) for key, group in _grouped(theirs, lambda one: one.outcome_key).items()}
    same = {one: waiting[one.outcome_key].popleft() for one in ours if waiting.get(one.outcome_key)}
    taken = set(same.values())
    yield from same.items()
    yield from zip(
        (one for one in ours if one not in same), (one for one in theirs if one not in taken), strict=False
    )


def _by_likeness(ours: list[Contents], theirs: list[Contents]) -> Matches:
    our_words, their_words = [_words(one) for one in ours], [_words(one) for one in theirs]
    failed = {one: has_failed(one.step) for one in (*ours, *theirs)}
    candidates = []
    for here, words in enumerate(our_words):
        middle = here * len(theirs) // len(ours)
        for there in range(max(0, middle - NEIGHBOURS), min(len(theirs), middle + NEIGHBOURS + 1)):
            shared = len(words & their_words[there])
            likeness = shared / (len(words) + len(their_words[there]) - shared or 1)
            # Of several attempts, the one that worked stands for the other run's call that worked.
            has_other_end = failed[ours[here]] != failed[theirs[there]]
            has_other_subject = subject_of(ours[here]) != subject_of(theirs[there])
            candidates.append((has_other_end, -likeness, has_other_subject, abs(here - there), here, there))
    used: set[Contents] = set()
    for *_, here, there in sorted(candidates):
        if ours[here] not in used and theirs[there] not in used:
            used |= {ours[here], theirs[there]}
            yield ours[here], theirs[there]


def subject_of(one: Contents) -> list[object]:
    """A tool's first argument says whom or what the call is for."""
    return list(islice(one.given.values(), one.step.tag == "tool"))


def _words(one: Contents) -> set[Hashable]:
    """Of a model call: its first question and its newest message, and how far the conversation had come."""
    texts = (one.sent.question, one.sent.last.text) if one.sent.last else (canonical(one.given),)
    words = {
        (at, word) for at, text in enumerate(texts) for word in re.findall(r"\w+", text[:_CHARS_COMPARED])
    }
    return {one.sent.length, *words}


def overlap(run: Iterable[Contents]) -> bool:
    steps = sorted((one.step for one in run), key=lambda step: step.started)
    return any(first.end is None or first.end.ended > second.started for first, second in pairwise(steps))


def _merged(a: list[Contents], b: list[Contents], b_of: dict[Contents, Contents]) -> list[Pair]:
    a_of = {theirs: ours for ours, theirs in b_of.items()}
    added_after: dict[Contents | None, list[Pair]] = defaultdict(list)
    last = None
    for one in b:
        if one in a_of:
            last = a_of[one]
        else:
            added_after[last].append(Pair(None, one))
    pairs = added_after[None]
    for one in a:
        pairs += [Pair(one, b_of.get(one)), *added_after.get(one, ())]
    return pairs


def _mark_moves(pairs: list[Pair]) -> None:
    """Order counts only among different calls that one caller made one after another in both runs."""
    calls = [(pair.a, pair.b, pair) for pair in pairs if pair.a and pair.b and pair.a.step.tag in CALLS]
    for siblings in _grouped(calls, lambda call: (call[0].step.parent, call[0].step.session)).values():
        ours, theirs = [call[0] for call in siblings], [call[1] for call in siblings]
        if not (overlap(ours) or overlap(theirs)):
            as_b_ran = sorted(theirs, key=lambda one: one.step.started)
            for (one, _, pair), other in zip(siblings, as_b_ran, strict=True):
                if one.kind != other.kind:
                    pair.is_moved = True
                    break
