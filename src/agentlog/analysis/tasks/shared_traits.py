"""Finds the traits that failing tasks have and passing ones lack, beyond what chance would give."""

from __future__ import annotations

import itertools
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from agentlog.analysis.tasks.chance import best_cut, log_chance
from agentlog.analysis.tasks.traits import Family, Field, Profile, Sighting, Trait

FALSE_GROUPS: dict[Family, float] = {"error": 0.005, "oddity": 0.004, "value": 0.001, "range": 0.001}
"""For each family, how often a run whose failures are random may be given a group all the same."""
AMONG_OTHERS = math.log(20)
"""How far short a trait may fall in a run whose failures are known not to be random."""
LENIENCY = math.log(300)
"""How far short a trait may fall while the failures of other causes still count against it."""
MOST_GROUPS = 30
MOST_RESTARTS = 8
SHARE_OF_PASSING = 0.2
"""A trait that more of the passing tasks have does not set the failing ones apart."""
CUTS_TRIED = 4
"""What the choice of a threshold counts for, as a number of tests."""
LEAST_COVERED = 0.75

_FAMILIES = list(FALSE_GROUPS)
_SIDES = ("result", "reply", "args")


@dataclass(slots=True, eq=False)
class Candidate:
    trait: Trait
    seen: dict[int, Sighting]
    """By the index of each task that has it."""
    failed: set[int]
    passed: set[int]
    place: float
    """How early in its tasks it usually shows."""


class Pool(NamedTuple):
    """The tasks that no trait has claimed."""

    failed: set[int]
    passed: set[int]


Found = list[tuple[Candidate, Pool]]


def shared_traits(
    profiles: list[Profile], failed: set[int], explained: int
) -> list[tuple[Candidate, set[int]]]:
    """Each trait with the failed tasks that it explains.

    `failed` has indexes of `profiles`. `explained` counts the other failures, whose cause is known.
    """
    if len(failed) < 2 or len(failed) == len(profiles):
        return []
    search = _Search(profiles, failed)
    found, left, doubts = search.that_hold(Pool(set(failed), set(range(len(profiles))) - failed))
    has_other_causes = explained >= max(3, len(left.failed))
    is_complete = len(found) > 1 and len(left.failed) <= (1 - LEAST_COVERED) * len(failed)
    is_complete &= 2 * len(failed) <= len(profiles)  # Where most tasks fail, any trait explains much.
    if not (found and (min(doubts) <= 0 or has_other_causes or is_complete)):
        return []
    for candidate, own in found:
        own.failed.update(candidate.failed & left.failed)
        left.failed.difference_update(own.failed)
    return [(candidate, own.failed) for candidate, own in found]


def _joined(one: Pool, other: Pool) -> Pool:
    return Pool(one.failed | other.failed, one.passed | other.passed)


class _Search:
    def __init__(self, profiles: list[Profile], failed: set[int]) -> None:
        self._sizes: dict[Family, list[int]] = defaultdict(list)
        self._candidates: list[Candidate] = []
        ranges = list(_ranges(profiles, failed))
        self._cuts = CUTS_TRIED * len(ranges)
        known = set[frozenset[int]]()
        for trait, seen in sorted([*_traits(profiles, 2 * len(failed)), *ranges], key=_plainest_first):
            if len(seen) < 2 or (members := frozenset(seen)) in known:
                continue
            known.add(members)
            self._sizes[trait.family].append(len(seen))
            own = failed.intersection(seen)
            is_usual = len(seen) - len(own) > SHARE_OF_PASSING * (len(profiles) - len(failed))
            if 2 * len(own) >= max(len(seen), 4) and not is_usual:
                self._candidates.append(Candidate(trait, seen, own, seen.keys() - own, _place(seen)))
        for sizes in self._sizes.values():
            sizes.sort()

    def that_hold(self, everyone: Pool) -> tuple[Found, Pool, list[float]]:
        """The traits that hold against the unexplained failures, the tasks left, and each trait's doubt."""
        found, left = self._claims(everyone)
        for turn in itertools.count():
            doubts = [self._doubt_among(left, one, own) for one, own in found]
            if max(doubts, default=0) <= AMONG_OTHERS:
                break
            weakest, own = found.pop(doubts.index(max(doubts)))
            left = _joined(left, own)
            if turn < MOST_RESTARTS:
                # It may have taken tasks that a true cause needed.
                self._candidates.remove(weakest)
                found, left = self._claims(everyone)
        return found, left, doubts

    def _claims(self, left: Pool) -> tuple[Found, Pool]:
        found: Found = []
        while len(found) < MOST_GROUPS and (best := self.best(left)):
            found.append((best, Pool(best.failed & left.failed, best.passed & left.passed)))
            left = Pool(left.failed - best.failed, left.passed - best.passed)
        return found, left

    def _doubt_among(self, left: Pool, candidate: Candidate, own: Pool) -> float:
        """Weak evidence will do only for a trait that nearly always fails its task."""
        doubt = self.doubt(candidate, _joined(left, own))
        return doubt if doubt <= 0 or len(own.failed) >= 3 * len(own.passed) else math.inf

    def doubt(self, candidate: Candidate, left: Pool) -> float:
        """At most 0 if chance would rarely give as good a trait, among all those that were tried."""
        hits, misses = len(candidate.failed & left.failed), len(candidate.passed & left.passed)
        family, failed = candidate.trait.family, len(left.failed)
        if hits < max(2, misses):
            return math.inf
        sizes = self._sizes[family]
        rivals = bisect_right(sizes, 2 * failed) - bisect_left(sizes, hits - misses)
        tried = self._cuts if family == "range" else max(rivals, 1)
        chance = log_chance(hits, hits + misses, failed, failed + len(left.passed))
        return chance + math.log(tried / FALSE_GROUPS[family])

    def best(self, left: Pool) -> Candidate | None:
        doubts = {one: doubt for one in self._candidates if (doubt := self.doubt(one, left)) <= LENIENCY}
        ranked = sorted(doubts, key=doubts.__getitem__)
        best = next(iter(ranked), None)
        while best and (earlier := _upstream(best, ranked, left.failed)):
            best = earlier
        return best


def _upstream(effect: Candidate, ranked: list[Candidate], left: set[int]) -> Candidate | None:
    """Several causes may end in the same apology. The earlier traits then make the better groups."""
    own, covered, causes = effect.failed & left, set[int](), []
    for one in ranked:
        hits = one.failed & left
        is_sure = len(hits) >= 2 * len(one.passed) and len(hits & own) >= LEAST_COVERED * len(hits)
        if one.place < effect.place and is_sure and 2 * len(hits - covered) > len(hits):
            covered |= hits
            causes.append(one)
    is_plural = len(causes) > 1 and 2 * len(covered & own) >= len(own)
    return causes[0] if is_plural or len(covered & own) >= LEAST_COVERED * len(own) else None


def _traits(profiles: list[Profile], most: int) -> Iterator[tuple[Trait, dict[int, Sighting]]]:
    """Those of at most `most` tasks, with the fields that some tasks have and others lack."""
    traits: dict[Trait, dict[int, Sighting]] = defaultdict(dict)
    fields: dict[Field, dict[int, Sighting]] = defaultdict(dict)
    for index, profile in enumerate(profiles):
        for trait, seen in profile.traits.items():
            traits[trait][index] = seen
        for where, seen in profile.fields.items():
            fields[where][index] = seen
    for trait, having in traits.items():
        is_usual = trait.family != "error" and len(having) == len(fields[trait.field])
        if len(having) <= most and not is_usual:
            yield trait, having
    endings = {
        index: max(one.fields.values(), key=_order) for index, one in enumerate(profiles) if one.fields
    }
    for where, having in list(fields.items()):
        if len(where.path) == 1 or where.path[-1:] == ("[]",):
            continue
        holders = traits.get(Trait(where.parent, "oddity", "is an object"), {}) if where.path else endings
        if len(having) < len(holders) and len(having) <= most:
            yield Trait(where, "value", "is present" if where.path else "was called"), having
        if 0 < len(holders) - len(having) <= min(most, len(having)):
            lacking = {index: seen for index, seen in holders.items() if index not in having}
            if not where.path:
                lacking = {index: Sighting(seen.step, seen.place + 1) for index, seen in lacking.items()}
            yield Trait(where, "oddity", "is missing" if where.path else "was never called"), lacking


def _ranges(profiles: list[Profile], failed: set[int]) -> Iterator[tuple[Trait, dict[int, Sighting]]]:
    """For each quantity, the tasks above its best threshold, and those below."""
    for is_high in (True, False):
        amounts: dict[tuple[Field, str], list[tuple[float, int, Sighting]]] = defaultdict(list)
        for index, profile in enumerate(profiles):
            for key, (amount, seen) in (profile.highest if is_high else profile.lowest).items():
                amounts[key].append((amount, index, seen))
        for (where, unit), each in amounts.items():
            each.sort(key=lambda one: one[0], reverse=is_high)
            if each[0][0] == each[-1][0]:
                continue
            labelled = [(amount, index in failed) for amount, index, _ in each]
            beyond = each[: best_cut(labelled, len(failed), len(profiles))]
            limit = f"{'at least' if is_high else 'at most'} {beyond[-1][0] if beyond else 0}"
            says = f"has {limit} {unit}" if unit else f"is {limit}"
            yield Trait(where, "range", says), {index: seen for _, index, seen in beyond}


def _plainest_first(pair: tuple[Trait, dict[int, Sighting]]) -> tuple[object, ...]:
    """Of traits that the same tasks have, the first stands for all."""
    trait, seen = pair
    path = trait.field.path
    is_vague = trait.says.startswith(("has the form", "was never"))
    side = _SIDES.index(path[0]) if path else 0
    return _FAMILIES.index(trait.family), _place(seen), side, len(path), is_vague


def _place(seen: dict[int, Sighting]) -> float:
    return median(map(_order, seen.values())) if seen else 0


def _order(seen: Sighting) -> int:
    return seen.place
