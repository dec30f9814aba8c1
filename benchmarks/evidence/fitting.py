"""Fits the weights of the signs by which `why` ranks its leads. It reads the tuning set alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agentlog.analysis.audit import Audit
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.leads.scene import Scene
from agentlog.analysis.leads.signs import SIGNS
from agentlog.analysis.leads.weighing import signs_in
from benchmarks.evidence.cases import Case
from benchmarks.evidence.links import is_one_of
from benchmarks.evidence.runs import recording_in

SOURCE = Path(__file__).parents[2] / "src/agentlog/analysis/leads/weights.py"
SHRINKAGE = 1.0
ROUNDS = 3_000
STEP_SIZE = 0.002


@dataclass(frozen=True)
class Example:
    signs: list[list[str]]
    """Of each step that is weighed."""
    is_faulty: list[bool]


def write_weights(cases: Mapping[str, Case], folder: Path) -> None:
    weights = fit([one for name, case in cases.items() if (one := example(case, folder / name))])
    rows = "".join(f'    "{name}": {weight},\n' for name, weight in weights.items())
    origin = "Written by `python -m benchmarks.evidence --fit`"
    SOURCE.write_text(
        f'"""What each sign adds to a step\'s log-odds. {origin}."""\n\nWEIGHTS = {{\n{rows}}}\n'
    )


def example(case: Case, folder: Path) -> Example | None:
    found = Investigation(recording_in(folder))
    if found.incident is None:
        return None
    signs = signs_in(Scene(found, Audit(found), found.incident))
    return Example(list(signs.values()), [is_one_of(step, case.faulty_steps) for step in signs])


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """A conditional logit with a ridge penalty: each bug chooses one of its faulty steps, or else none."""
    shown = np.array([[name in signs for name in SIGNS] for one in examples for signs in one.signs], float)
    faulty = np.array([each for one in examples for each in one.is_faulty], float)
    bug = np.array([number for number, one in enumerate(examples) for _ in one.signs])
    has_none = np.bincount(bug, faulty) == 0
    weights = np.zeros(len(SIGNS))
    for _ in range(ROUNDS):
        odds = np.exp(shown @ weights)
        expected = odds / (np.bincount(bug, odds) + 1)[bug]
        wanted = odds * faulty / (np.bincount(bug, odds * faulty) + has_none)[bug]
        weights += STEP_SIZE * (shown.T @ (wanted - expected) - SHRINKAGE * weights)
    return {name: round(float(weight), 1) + 0.0 for name, weight in zip(SIGNS, weights, strict=True)}
