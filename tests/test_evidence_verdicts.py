"""The benchmark's grade for `why`, and its check that the context agrees, must be able to fail."""

from dataclasses import replace

import pytest

from agentlog.views.context.plan import render_context
from agentlog.views.why import why
from benchmarks.evidence import runs, tuning
from benchmarks.evidence.verdicts import CANNOT_TELL, RIGHT, WRONG, disagreements, grade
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

    assert disagreements(verdict, lines) == []
    for link in next(line for line in lines if line["tag"] == "error")["origin"]:
        link["step"] = 1
    assert {note.partition(" traces")[0] for note in disagreements(verdict, lines)} == {
        "origin: the context",
        "origin: `why`",
    }
