"""The baseline's further attempts at something that the new run gets in fewer tries."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from agentlog.analysis.actions import Actions, arguments, data_of, has_failed, said_by_name
from agentlog.analysis.checks.call_checks import cut_replies, met_an_outage, was_told_of_an_error
from agentlog.analysis.comparison.alignment import Pair
from agentlog.analysis.comparison.contents import CALLS, Contents
from agentlog.analysis.comparison.unseen_effects import does_more_than_it_returns, makes_a_record
from agentlog.analysis.retries import Retries
from agentlog.analysis.second_tries import A_CORRECTION
from agentlog.analysis.step_tree import enclosing
from agentlog.journal.recording import Step

_MOST_BETWEEN = 50


def ended_retries(pairs: list[Pair]) -> set[Step]:
    """Those attempts, the waits between them, the steps inside them, and the conversations that held them."""
    partners = {pair.a: pair.b for pair in pairs if pair.a}
    baseline, new = list(partners), [pair.b for pair in pairs if pair.b]
    places = {one: place for place, one in enumerate(baseline)}
    found: set[Step] = set()
    for attempts in (*_repeated_calls(baseline, new), *_repeated_questions(partners, new)):
        if not all(partners[one] for one in attempts):
            found.update(one.step for one in attempts)
            for one in attempts[:-1]:
                after = baseline[places[one] + 1 : min(places[one] + _MOST_BETWEEN, places[attempts[-1]])]
                is_gone = (each for each in after if has_failed(each.step) and not partners[each])
                found.update(each.step for each in (*filter(_is_a_wait_or_note, after), *is_gone))
    for one in baseline:
        if one.step.parent in found and not partners[one]:
            found.add(one.step)
    return found


def idle_repeats(pairs: list[Pair]) -> set[Contents]:
    """The baseline's calls that the new run makes too, if less often, and without losing anything."""
    baseline = [pair.a for pair in pairs if pair.a]
    last = {(one.kind, one.input_key): one.outcome_key for one in baseline}
    first = {(one.kind, one.input_key): one.outcome_key for one in reversed(baseline)}
    same_calls = (pair.a for pair in pairs if pair.a and pair.b and pair.a.input_key == pair.b.input_key)
    kept = {(one.kind, one.input_key, one.outcome_key) for one in same_calls if one.step.tag == "tool"}
    outcomes: dict[Hashable, set[int]] = defaultdict(set)
    for one in (pair.b for pair in pairs if pair.b):
        outcomes[one.kind, one.input_key].add(one.outcome_key)

    def is_idle(one: Contents) -> bool:
        step, got = one.step, outcomes.get((one.kind, one.input_key), ())
        if step.tag not in ("tool", "llm") or has_failed(step):
            return bool(got)
        # A program that went on after that answer was not waiting for it.
        is_awaited = (end := last[one.kind, one.input_key]) != first[one.kind, one.input_key] and end in got
        is_a_poll = bool(step.args or step.request) and is_awaited
        is_an_action = step.tag == "tool" and (does_more_than_it_returns(step) or makes_a_record(step.name))
        # Where the call that it repeats now gives something else, that is judged there.
        is_as_before = one.outcome_key in got or (one.kind, one.input_key, one.outcome_key) in kept
        return (is_as_before or is_a_poll) and not is_an_action

    return set(filter(is_idle, baseline))


def repeats_that_may_act(pairs: list[Pair], actions: Actions) -> set[Contents]:
    """Calls of a tool that seems no lookup, and always answered them alike. Each may have done something."""
    same: dict[Hashable, list[Contents]] = defaultdict(list)
    for one in (pair.a for pair in pairs if pair.a and pair.a.step.tag == "tool"):
        same[one.kind, one.input_key].append(one)
    steady = (calls for calls in same.values() if len({one.outcome_key for one in calls}) == 1)
    acting = (calls for calls in steady if actions.took_effect(calls[0].step))
    return {one for calls in acting if _may_have_acted(calls[0].step) for one in calls}


def _may_have_acted(call: Step) -> bool:
    """Its name says that it writes, or it gave a record that repeats an argument, as a receipt does."""
    data, given = call.result and data_of(call.result), [*arguments(call).values()]
    return said_by_name(call.name) == "writes" or (
        type(data) is dict and any(one in given for one in data.values())
    )


def idle_rounds(pairs: list[Pair], idle: set[Contents]) -> set[Contents]:
    """A graph's node gets another state in each round, but may only repeat its calls and its result."""
    baseline, new = [pair.a for pair in pairs if pair.a], [pair.b for pair in pairs if pair.b]
    calls = [one for one in baseline if one.step.tag in ("tool", "llm")]
    rounds = enclosing(one.step for one in calls) - enclosing(one.step for one in calls if one not in idle)
    results = {(one.kind, one.outcome_key) for one in new if one.step.fields.get("kind") == "node"}
    return {one for one in baseline if one.step in rounds and (one.kind, one.outcome_key) in results}


def _repeated_calls(baseline: list[Contents], new: list[Contents]) -> Iterator[list[Contents]]:
    """Failures of one function and the success after them, which the new run has too."""
    reached = {(one.kind, one.outcome_key) for one in new if one.outcome.get("result") is not None}
    reached |= {(one.kind, one.input_key) for one in new if not has_failed(one.step)}
    was_retried = Retries([one.step for one in baseline]).was_retried
    failures: dict[Hashable, list[Contents]] = defaultdict(list)
    for one in baseline:
        caller = one.kind, one.step.parent, one.step.session
        if one.step.tag in CALLS and has_failed(one.step):
            failures[caller].append(one)
        elif (failed := failures.pop(caller, None)) and not reached.isdisjoint(
            ((one.kind, one.outcome_key), (one.kind, one.input_key))
        ):
            # No argument brings on an outage, so only the same call tries again after one.
            cut_off = {each for each in failed if each.step.tag == "tool" and met_an_outage(each.step)}
            yield [*(each for each in failed if each not in cut_off or was_retried(each.step)), one]


def _repeated_questions(
    partners: dict[Contents, Contents | None], new: list[Contents]
) -> Iterator[list[Contents]]:
    """Conversations whose turns that are gone only repeated a reply, or repaired something."""
    ours, theirs = _conversations(list(partners)), _conversations(new)
    gone_failures = sorted(
        one.step.started
        for one, partner in partners.items()
        if has_failed(one.step) and not (partner and has_failed(partner.step))
    )
    for calls in ours.values():
        kept = next((partner for one in calls if (partner := partners[one])), None)
        if kept is None or not (new_calls := theirs.get(kept.sent.question)):
            continue
        replies = Counter(map(_gist, (*calls, *new_calls)))
        has_same_end = _gist(calls[-1]) == _gist(new_calls[-1])
        was_asked_again = has_same_end and calls[-1].sent.last not in {one.sent.last for one in new_calls}
        first, last = (bisect_left(gone_failures, one.step.started) for one in (calls[0], calls[-1]))
        repeats = all(partners[one] or replies[_gist(one)] > 1 for one in calls)
        # One request that is sent over and over may be a vote, which fewer replies decide otherwise.
        were_cut = len([*cut_replies([one.step for one in calls])]) == len(calls)
        repeats &= has_same_end or were_cut or len({one.input_key for one in calls}) > 1
        # A code agent's error is on record only as the next message.
        mended_its_code = all(partners[one] or was_told_of_an_error(one.step) for one in calls)
        if was_asked_again or repeats or mended_its_code or last - first >= len(calls) - len(new_calls) > 0:
            yield calls


def _conversations(run: list[Contents]) -> dict[str, list[Contents]]:
    found: dict[str, list[Contents]] = defaultdict(list)
    last = ""
    for one in run:
        if question := one.sent.question:
            # A program may ask again by adding to its prompt.
            is_added_to = last and question.startswith(last) and A_CORRECTION.search(question[len(last) :])
            last = last if is_added_to else question
            found[last].append(one)
    return found


def _gist(one: Contents) -> str:
    """A reply without its fences, spacing or letter case, which is what a repair changes."""
    return " ".join(re.findall(r"\w+", re.sub(r"```\w*", "", str(one.outcome.get("reply"))).casefold()))


def _is_a_wait_or_note(one: Contents) -> bool:
    takes_seconds = bool(one.given) and all(type(data) in (int, float) for data in one.given.values())
    is_named_so = re.search(r"(?i)sleep|wait|back_?off|pause|delay", one.step.name) is not None
    return one.step.tag not in CALLS or (is_named_so and (takes_seconds or not one.given))
