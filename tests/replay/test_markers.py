import pytest

from agentlog.replay.markers import is_same

HIDDEN = "<redacted:name>"


@pytest.mark.parametrize(
    ("recorded", "new"),
    [
        ({"cvv": 123}, {"cvv": HIDDEN}),
        ({"first_pass": HIDDEN}, {"first_pass": "draft.md"}),
        (f"A=1\nSECRET_KEY={HIDDEN}(rest\nB=2", f"A=1\nSECRET_KEY={HIDDEN}\nB=2"),
        (f'{{"ssn": "078-05-1120", "token": "{HIDDEN}"}}', f'{{"ssn": "{HIDDEN}", "token": "COVID-19"}}'),
    ],
)
def test_a_marker_stands_for_what_the_other_side_has(recorded, new):
    assert is_same(recorded, new)


@pytest.mark.parametrize(
    ("recorded", "new"),
    [
        ({"password": HIDDEN}, {"password": None}),
        ({"password": HIDDEN, "user": "ada"}, {"password": HIDDEN, "user": "bo"}),
        (f"PASSWORD={HIDDEN}", f"PASSWORD={HIDDEN}\nAnswer in French."),
        (f"a {HIDDEN} b {HIDDEN} c", f"a {HIDDEN} x {HIDDEN} c"),
        ([1], [True]),
    ],
)
def test_any_other_difference_still_counts(recorded, new):
    assert not is_same(recorded, new)
