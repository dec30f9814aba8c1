"""The benchmark's grade for `why`, and its check that the context agrees, must be able to fail."""

import math
from dataclasses import replace

import pytest

from agentlog.analysis.leads.signs import SIGNS
from agentlog.analysis.leads.weights import WEIGHTS
from agentlog.views.context.plan import render_context
from agentlog.views.why import why
from benchmarks.evidence import fitting, runs, tuning
from benchmarks.evidence.verdicts import CANNOT_TELL, RIGHT, WRONG, disagreements, grade, place_of_right_lead
from tests.views.recordings import lines_of

CRASH = {"tag": "error", "step": 9, "origin": [{"var": "total", "step": 4}]}
RETRIED = {"tag": "error", "step": 2, "retried": "ok"}
VERDICT = {
    "session": "sess_a",
    "step": 4,
    "symptom": {"step": 9},
    "evidence": [{"step": 4, "text": "the failure's `total` came from here"}],
}


@pytest.mark.parametrize(
    ("change", "topics"),
    [
        ({}, []),
        ({"step": None}, []),
        ({"step": 2}, ["retry"]),
        ({"symptom": {"step": 2}}, ["retry", "ending"]),
        ({"symptom": {"step": 9, "session": "sess_b"}}, ["ending"]),
        ({"symptom": None}, ["ending"]),
        ({"step": None, "evidence": []}, ["origin"]),
        ({"evidence": [{"step": 5, "text": "the failure's `total` came from here"}]}, ["origin"]),
    ],
)
def test_each_kind_of_disagreement_is_found(change, topics):
    found = disagreements(VERDICT | change, [CRASH, RETRIED])
    assert [note.partition(":")[0] for note in found] == topics


def test_the_checks_understand_what_the_views_really_print(tmp_path):
    case = tuning.CASES["customer"]
    runs.record("customer", case, "agentlog", tmp_path)
    recording = runs.recording_in(tmp_path)
    verdict, lines = why(recording), lines_of(render_context(recording, 4000))

    assert grade(verdict, recording, case) == RIGHT
    assert grade(verdict | {"step": None}, recording, case) == CANNOT_TELL
    assert grade(verdict | {"step": 1}, recording, case) == WRONG
    assert grade(verdict, recording, replace(case, origin=None)) == WRONG

    leads = [{"step": 1}, {"step": verdict["step"]}]
    places = [place_of_right_lead(verdict | {"leads": leads[:most]}, recording, case) for most in (1, 2)]
    assert places == [None, 2]

    assert disagreements(verdict, lines) == []
    for link in next(line for line in lines if line["tag"] == "error")["origin"]:
        link["step"] = 1
    assert {note.partition(" traces")[0] for note in disagreements(verdict, lines)} == {
        "origin: the context",
        "origin: `why`",
    }


def test_every_sign_has_been_fitted():
    assert list(WEIGHTS) == list(SIGNS)


def test_the_fit_finds_how_often_a_sign_is_right():
    bugs = [fitting.Example([["empty"], ["routine"]], [number < 75, number >= 75]) for number in range(100)]
    weights = fitting.fit(bugs)

    assert math.exp(weights["empty"] - weights["routine"]) == pytest.approx(3, rel=0.15)
    assert weights["quoted"] == 0
