"""Scores agentlog's recorded runs by what its commands print: the context's facts and links, and `why`."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from click.testing import CliRunner

from agentlog import cli, settings
from benchmarks.evidence import links, verdicts
from benchmarks.evidence.cases import Case
from benchmarks.evidence.cuts import token_count
from benchmarks.evidence.facts import missing
from benchmarks.evidence.runs import recording_in
from tests.views.recordings import lines_of

BUDGETS = (500, 1000, 4000)
LEAST_NOISE = 200

Table = list[list[str]]


@dataclass(slots=True)
class Score:
    grade: str
    blames: bool
    """The fault is not `undetermined`."""
    right_lead: int | None
    disagreements: list[str]
    lacking: dict[int, list[str]] = field(default_factory=dict)
    wrong_links: set[str] = field(default_factory=set)
    right_links: int = 0


def score(cases: Mapping[str, Case], folder: Path) -> tuple[Table, list[str]]:
    """The table, and a note on each miss."""
    scores = {name: score_case(case, folder / name) for name, case in cases.items()}
    every = scores.values()
    budgets = BUDGETS if any(case.facts for case in cases.values()) else ()
    counts = {
        f"all facts in {each:,} tokens": sum(not one.lacking[each] for one in every) for each in budgets
    }
    counts |= {f"`why`: {grade}": sum(one.grade == grade for one in every) for grade in verdicts.GRADES}
    counts["a wrong step, and a party is blamed"] = sum(
        one.blames and one.grade == verdicts.WRONG for one in every
    )
    counts["cannot tell, and its first lead is right"] = sum(one.right_lead == 1 for one in every)
    counts["cannot tell, and a later lead is right"] = sum(one.right_lead in (2, 3) for one in every)
    counts["the context and `why` disagree"] = sum(bool(one.disagreements) for one in every)
    table = [["", "agentlog"], *([label, share(count, cases)] for label, count in counts.items())]
    wrong, right = sum(len(one.wrong_links) for one in every), sum(one.right_links for one in every)
    table += [["wrong origin links", f"{wrong} of {wrong + right}"]] if budgets else []
    return table, [f"{name}: {note}" for name, one in scores.items() for note in _notes(one)]


def score_case(case: Case, folder: Path) -> Score:
    recording = recording_in(folder)
    if case.has_chores and case.origin and min(links.steps_around_origin(recording, case)) < LEAST_NOISE:
        raise ValueError(f"{folder.name} has too few steps around its cause")
    session = recording.session.info.id
    verdict = json.loads(_printed(folder, "why", session, "--json"))
    contexts = {budget: _printed(folder, "context", session, f"--max-tokens={budget}") for budget in BUDGETS}
    found = Score(
        verdicts.grade(verdict, recording, case),
        verdict["fault"] != "undetermined",
        verdicts.place_of_right_lead(verdict, recording, case),
        verdicts.disagreements(verdict, lines_of(contexts[max(BUDGETS)])),
    )
    for budget, context in contexts.items() if case.facts else ():
        if token_count(context) > budget:
            raise ValueError(f"the context of {folder.name} is over {budget} tokens")
        found.lacking[budget] = missing(case.facts, context.splitlines())
        judged = links.judge(context, recording, case)
        found.wrong_links.update(judged.wrong)
        found.right_links = max(found.right_links, judged.right)
    return found


def share(count: int, cases: Mapping[str, Case]) -> str:
    return f"{count} ({count / len(cases):.0%})"


def _printed(folder: Path, *arguments: str) -> str:
    with contextlib.chdir(folder):
        settings.current.cache_clear()  # The store is found from the current folder, once.
        return CliRunner().invoke(cli.agentlog, arguments, catch_exceptions=False).stdout


def _notes(one: Score) -> list[str]:
    notes = [f"at {budget} lacks: {'; '.join(facts)}" for budget, facts in one.lacking.items() if facts]
    notes += [f"wrong link: {link}" for link in sorted(one.wrong_links)]
    notes += [f"why: {one.grade}"] if one.grade != verdicts.RIGHT else []
    return notes + one.disagreements
