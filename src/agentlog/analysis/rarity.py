"""Ranks the steps that no failure leads to by how much each would add to what a reader knows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.errors import failure_identity
from agentlog.analysis.groups import Jobs
from agentlog.analysis.origins.judge import is_common
from agentlog.analysis.origins.sightings import leaves
from agentlog.analysis.step_tree import lineage
from agentlog.journal.lazy_values import stored_args
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.values import Value

MOST_WEIGHED = 250
MOST_JOBS = 100
NEWEST_OF_A_JOB = 100
MOST_OUTCOMES = 6
_FEW_HOLDERS = 5
_ENOUGH_WORDS = 6
_PASSED_ON = 6
"""Counts as so many words: a value passed between a step and one of another job, or both were given it."""
_AKIN = 4
"""Added to its worth: a step names what a failure or an odd step names too, or is in the same agent run."""
_LEADING_JOB = 3
"""Multiplies its worth: a step is best understood beside others of its job."""
_OVERCOME = 0.2
_DIGITS = re.compile(r"\d+")
_NOTABLE = 0.15
_MOST_LEAVES = 40
_MOST_CHARS = 400
_WORD = re.compile(r"\w[\w.@-]+\w")


@dataclass(frozen=True, slots=True)
class Ranking:
    """Each list has the most telling first."""

    steps: list[Step]
    """All but frameworks' plumbing and repeated embeddings, in the order they started."""
    telling: list[Step]
    """Those that are not far behind the best."""
    lone: list[Step]
    """The other tools that were called only once."""
    examples: list[Step]
    """One for each job, and then one for each other kind of outcome that it had."""
    alike: dict[Step, list[Step]]
    """For each telling step, those of its job."""


@dataclass(frozen=True, slots=True, eq=False)
class _Candidate:
    step: Step
    job: int
    commonness: float
    given: set[str]
    produced: set[str]


def rank(
    every: list[Step], jobs: Jobs, leads: Collection[Step], clues: Iterable[Value], overcome: Sequence[Error]
) -> Ranking:
    """`leads` and `clues` are known to matter. The errors that were `overcome` are known not to."""
    dull = _dull(every, jobs)
    sized = sorted(_sized(jobs, dull), key=lambda pair: (pair[0], -pair[1][-1].started))[:MOST_JOBS]
    candidates: list[_Candidate] = []
    examples: list[tuple[int, Step]] = []
    room = MOST_WEIGHED
    for number, (size, steps) in enumerate(sized):
        sample = _sample(steps)
        outcomes = _by_outcome(sample)
        examples += [(min(place, 1), alike[0]) for place, alike in enumerate(outcomes[:MOST_OUTCOMES])]
        is_whole = len(sample) <= room
        room -= len(sample) * is_whole
        for alike in outcomes if is_whole else outcomes[:MOST_OUTCOMES]:
            commonness = (size * (len(alike) / len(sample)) ** 0.5) ** 0.6
            for seen, step in enumerate(alike if is_whole else alike[:1]):
                candidates.append(_Candidate(step, number, commonness * (1 + seen / 20), *_words_of(step)))
    known = {word for step in leads for words in _words_of(step) for word in words}
    worth, akin = _weigh(candidates, known | _words(value.data for value in clues))
    least_notable = _NOTABLE * max(worth.values(), default=0)
    runs = {outer for step in leads for outer in lineage(step) if "kind" in outer.fields}
    leading = {one.job for one in candidates if one.step in leads}
    for one in candidates:
        worth[one.step] *= _LEADING_JOB if one.job in leading else 1
        is_in_their_run = one.step.tag != "span" and not runs.isdisjoint(lineage(one.step.parent))
        worth[one.step] += _AKIN * ((one.step in akin) + is_in_their_run)
        worth[one.step] *= _OVERCOME if one.job not in leading and _tells_of(one.step, overcome) else 1
    telling = sorted(candidates, key=lambda one: (-worth[one.step], -one.step.started))
    by_job: dict[int, list[Step]] = {}
    for one in telling:
        by_job.setdefault(one.job, []).append(one.step)
    return Ranking(
        [step for step in every if step not in dull] if dull else every,
        [one.step for one in telling if worth[one.step] >= least_notable],
        [one.step for one in telling if worth[one.step] < least_notable and _is_lone(one)],
        [step for _, step in sorted(examples, key=lambda pair: (pair[0], -worth[pair[1]]))],
        {one.step: by_job[one.job] for one in telling},
    )


def _is_lone(candidate: _Candidate) -> bool:
    return candidate.step.tag == "tool" and candidate.commonness == 1


def _tells_of(step: Step, errors: Sequence[Error]) -> bool:
    """It raised one of them, or is a log line that quotes one, whatever its values."""
    if step.failure:
        return failure_identity(step.failure.error) in map(failure_identity, errors)
    said = _DIGITS.sub("", step.name[:_MOST_CHARS]) if step.tag == "log" else ""
    return any(one.message and _DIGITS.sub("", one.message[:60]) in said for one in errors if said)


def _dull(steps: list[Step], jobs: Jobs) -> set[Step]:
    """Spans that only carry messages or wrap a call, and repeats of an embedding model or a bare log line."""
    embeddings = list(filter(exchanges.is_embedding, jobs.model_calls))
    dull = {*embeddings} - {*{step.name: step for step in embeddings}.values()}
    for job in jobs.by_name.values():
        if job[-1].tag == "log":
            older = zip(job[:-1], stored_args(job), strict=False)
            dull.update(step for step, args in older if not (args or step.failure))
    spans = [step for job in jobs.by_name.values() if job[-1].tag == "span" for step in job]
    wrappers = {step.parent for step in steps if step.tag in ("tool", "llm")} if spans else set()
    for span in spans:
        fields = span.fields
        says_nothing = not (span.args or span.result) and (
            all(key.startswith("gen_ai.") for key in fields) or "messaging.operation" in fields
        )
        is_in_a_call = span.parent is not None and span.parent.tag == "llm"
        is_a_node = span in wrappers and fields.get("kind") == "node" and _holds_only_messages(span)
        if span.status == "ok" and wrappers and (says_nothing or is_in_a_call or is_a_node):
            dull.add(span)
    return dull


def _holds_only_messages(node: Step) -> bool:
    """A node that changes other state may have done more than its calls show."""
    data = node.result.data if node.result else None
    return type(data) is not dict or data.keys() <= {"messages"}


def _sample(steps: list[Step]) -> list[Step]:
    """The newest, and as many again spread over the rest. Newest first."""
    older = steps[:-NEWEST_OF_A_JOB]
    return [*older[:: len(older) // NEWEST_OF_A_JOB + 1], *steps[-NEWEST_OF_A_JOB:]][::-1]


def _sized(jobs: Jobs, dull: set[Step]) -> Iterator[tuple[float, list[Step]]]:
    """Where most prompts or most log lines are one of a kind, being so is no distinction."""

    def family(steps: list[Step]) -> object:
        return steps[0].name if steps[0].tag == "llm" else steps[0].tag

    every = [*jobs.of_others, *jobs.of_models]
    every = [kept for job in every if (kept := [step for step in job if step not in dull])] if dull else every
    kinds = Counter(map(family, every))
    for steps in every:
        size = max(len(steps), 0 if steps[0].tag == "tool" else kinds[family(steps)] / 4)
        yield size, steps


def _weigh(candidates: list[_Candidate], known: Collection[str]) -> tuple[dict[Step, float], set[Step]]:
    """What each step is worth in itself, and the steps that share an id with what is known."""
    holders = Counter(word for one in candidates for word in one.given | one.produced)
    takers: dict[str, set[int]] = {}
    makers: dict[str, set[int]] = {}
    for one in candidates:
        for jobs, words in ((takers, one.given), (makers, one.produced - one.given)):
            for word in words:
                jobs.setdefault(word, set()).add(one.job)
    worth, akin = {}, set()
    for one in candidates:
        words = one.given | one.produced
        rare = {word for word in words if holders[word] <= _FEW_HOLDERS}
        is_passed_on = any(
            others.get(word, set()) - {one.job}
            for others, side in ((makers, one.given), (takers, one.produced))
            for word in side & rare
        )
        # What tools of several names all answer, such as "done", is about none of them.
        own = {word for word in words if len(makers.get(word, ())) < 2 or word in takers}
        said = len(own & rare) + min(len(own - rare), _ENOUGH_WORDS) / _ENOUGH_WORDS
        ids = [word for word in rare if not word.isalpha()]
        if any(word in known for word in ids):
            akin.add(one.step)
        is_shared = any(len(takers.get(word, ())) > 1 for word in ids)
        news = (0.25 + min(said, _ENOUGH_WORDS)) * (1 if one.given else 0.5) + _PASSED_ON * (
            is_passed_on or is_shared
        )
        worth[one.step] = news / one.commonness
    return worth, akin


def _by_outcome(steps: list[Step]) -> list[list[Step]]:
    """By status, by the result's form, and by each of its fields that takes only a few values."""
    fields = [_fields(step) for step in steps]
    distinct = Counter(key for key, _ in {pair for each in fields for pair in each.items()})
    most = min(MOST_OUTCOMES, len(steps) // 2)
    groups: dict[Hashable, list[Step]] = {}
    for step, each in zip(steps, fields, strict=True):
        form = tuple((key, mark if distinct[key] <= most else type(mark)) for key, mark in each.items())
        groups.setdefault((step.status, form), []).append(step)
    return list(groups.values())


def _fields(step: Step) -> dict[str, Hashable]:
    if answer := step.answer:
        asked = {f"call {call.get('name')}": True for call in answer.tool_calls}
        return {"": str((answer.out or {}).get("v")), **asked}
    data = step.result.data if step.result else None
    named = islice(data.items(), _MOST_LEAVES) if type(data) is dict else [("", data)]
    return {key: (bool(item),) if type(item) in (dict, list) else item for key, item in named}


def _words_of(step: Step) -> tuple[set[str], set[str]]:
    """In what it was given, and in what it produced."""
    if answer := step.answer:
        said = [answer.out or {}, *(call.get("args") or {} for call in answer.tool_calls)]
        return _words(exchanges.new_input(step)), _words(each.get("v") for each in said)
    given = [*map(_content, step.args.values()), step.name if step.tag == "log" else None]
    return _words(given), _words([_content(step.result)] if step.result else ())


def _content(value: Value) -> Any:
    return value.data if value.kept != "opaque" else [item for key, item in value.d.items() if key != "t"]


def _words(values: Iterable[Any]) -> set[str]:
    found = (leaf for data in values for _, leaf in islice(leaves(data), _MOST_LEAVES))
    texts = (
        str(leaf)[:_MOST_CHARS] for leaf in found if type(leaf) in (str, int, float) and not is_common(leaf)
    )
    return set(_WORD.findall(" ".join(texts)))
