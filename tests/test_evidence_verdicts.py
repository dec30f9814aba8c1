"""The benchmark's check that `why` and the context agree must be able to fail."""

import pytest

from benchmarks.evidence.verdicts import disagreements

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
