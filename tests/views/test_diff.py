import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlog.analysis.comparison.alignment import align
from agentlog.journal.records import Fork
from agentlog.views.comparison.diff import diff
from tests.views.recordings import Script


def run(*calls, name="sess_a", overlapping=False, **session):
    """Each call is a tool's name, its argument and its result; or a model's reply."""
    script = Script(**session)
    script.log.info.id = name
    script.recording.sessions = {name: script.log}
    for call in calls:
        step = script.model(call) if isinstance(call, str) else script.tool(call[0], call[2], key=call[1])
        step.end.ended += 1000 * overlapping
    return script.recording


def compared(a, b, **options):
    return diff(run(*a, **options), run(*b, name="sess_b", **options))


def summary(found):
    return [(step["change"], step["name"], step["differences"]) for step in found["steps"]]


def test_an_inserted_and_a_removed_step_leave_the_rest_aligned():
    a = [("get", 1, "x"), ("check", 1, True), ("get", 2, "y"), ("get", 3, "z")]
    b = [("get", 0, "w"), ("get", 1, "x"), ("get", 2, "y"), ("get", 3, "Z")]
    assert summary(compared(a, b)) == [
        ("added", "get", []),
        ("removed", "check", []),
        ("changed", "get", [{"field": "result", "a": "z", "b": "Z"}]),
    ]


def test_concurrent_calls_in_another_order_are_no_change():
    calls = [("get", 1, "x"), ("put", 2, "y"), ("roll", 0, 3), ("roll", 0, 5)]
    found = compared(calls, calls[::-1], overlapping=True)
    assert (found["first_divergence"], found["counts"]["same"]) == (None, 4)


def test_calls_one_after_another_are_held_to_their_order():
    calls = [("check", 1, True), ("charge", 1, "paid")]
    assert compared(calls, calls[::-1])["first_divergence"]["change"] == "moved"
    polls = [("poll", 0, "busy"), ("poll", 0, "done")]
    assert compared(polls, polls[::-1])["counts"]["changed"] == 2


def test_changed_arguments_are_paired_with_their_like():
    a = [("find", "red apple", 1), ("find", "green pear", 2)]
    b = [("find", "green pear ", 2), ("find", "red apple ", 1)]
    steps = compared(a, b, overlapping=True)["steps"]
    assert [(step["a"]["step"], step["b"]["step"]) for step in steps] == [(1, 2), (2, 1)]


def test_a_fresh_id_is_not_the_divergence():
    a, b = ([("open", 1, str(uuid.uuid4())), ("sum", 1, total)] for total in (3, 4))
    found = compared(a, b)
    assert [step["change"] for step in found["steps"]] == ["volatile", "changed"]
    assert found["first_divergence"]["name"] == "sum"


@pytest.mark.parametrize(
    ("a", "b", "fields"),
    [
        ({"x": 1, "y": 2}, {"y": 2, "x": 1}, []),
        ({0, 8}, {8, 0}, []),
        (float("nan"), float("nan"), []),
        (1, True, ["result"]),
        ([1], (1,), ["result_type"]),
        ({"rows": [{"n": 1}, {"n": None}]}, {"rows": [{"n": 1}, {}]}, ["result.rows[1].n"]),
    ],
)
def test_results_are_compared_as_data(a, b, fields):
    found = summary(compared([("get", 1, a)], [("get", 1, b)]))
    assert [each["field"] for *_, differences in found for each in differences] == fields


def test_long_texts_are_shown_from_where_they_part():
    ((*_, [found]),) = summary(compared([("get", 1, "ab " * 900 + "yes")], [("get", 1, "ab " * 900 + "no")]))
    assert (found["a"][-3:], found["b"][-2:], len(found["a"])) == ("yes", "no", 44)


@pytest.mark.parametrize(
    ("a", "b", "expected", "verdict"),
    [
        (["no"], ["no", "It is PARIS."], "paris", "improved"),
        (["Paris"], ["Paris", "no"], "paris", "regressed"),
        (["Paris"], ["paris"], "Paris", "both_pass"),
        (["no"], ["no"], "paris", "neither_pass"),
        (["Paris"], [], "paris", "unknown"),
        (["Paris"], ["Paris"], None, "unknown"),
    ],
)
def test_the_expectation_is_held_against_the_last_reply(a, b, expected, verdict):
    assert diff(run(*a), run(*b, name="sess_b"), expected)["assertion_result"]["verdict"] == verdict


def test_totals_cover_all_calls_and_an_unknown_one_is_null():
    a, b = run("one", "two"), run("one", "two", "three", name="sess_b")
    metrics = diff(a, b)["metrics_delta"]
    assert metrics["total_tokens"] == {"a": 30, "b": 45, "pct_change": 50.0}
    assert metrics["cost_usd"] == {"a": None, "b": None, "pct_change": None}
    b.steps[0].answer.usage = None
    assert diff(a, b)["metrics_delta"]["total_tokens"] == {"a": 30, "b": None, "pct_change": None}


def forked(*replies, continued=False):
    a = run("hello", "Lyon", "Paris at last")
    fork = Fork(
        session="sess_a", step=2, span=a.steps[1].first.span, expected_output="paris", continued=continued
    )
    return diff(a, run(*replies, name="sess_b", fork=fork))


def test_a_fork_is_compared_with_the_one_call_that_it_resent():
    found = forked("Paris")
    assert found["assertion_result"]["verdict"] == "improved"
    assert found["metrics_delta"]["total_tokens"] == {"a": 15, "b": 15, "pct_change": 0.0}
    assert (found["response_diff"]["a"], found["first_divergence"]["a"]) == ("Lyon", {"step": 2})


def test_a_continued_fork_is_compared_whole():
    found = forked("hello", "Paris", "Paris at last", continued=True)
    assert (found["assertion_result"]["verdict"], found["counts"]["same"]) == ("both_pass", 2)


def test_a_fork_that_never_ran_has_no_verdict():
    never, stopped_short = forked(), forked("hello", continued=True)
    for found in (never, stopped_short):
        assert (found["assertion_result"]["verdict"], found["fork"]["ran"]) == ("unknown", False)
    assert {delta["b"] for delta in never["metrics_delta"].values()} == {None}


CALLS = st.lists(st.tuples(st.sampled_from("fg"), st.integers(0, 3), st.integers(0, 1)), max_size=8)


@given(CALLS, CALLS, st.booleans())
def test_alignment_holds_every_step_once(a, b, overlapping):
    a, b = run(*a, overlapping=overlapping), run(*b, overlapping=overlapping)
    pairs = align(a.steps, b.steps)
    assert [pair.a.step for pair in pairs if pair.a] == a.steps
    assert sorted((pair.b.step for pair in pairs if pair.b), key=lambda step: step.number) == b.steps


def test_spans_that_are_named_after_the_uuid_of_their_run_are_paired():
    runs = Script(), Script()
    runs[1].log.info.id = "sess_b"
    for script in runs:
        script.step("span", f"autogen publish topic_{uuid.uuid4()}")
    assert diff(*(script.recording for script in runs))["first_divergence"] is None


def test_an_id_that_is_a_hash_of_a_name_is_a_value():
    a, b = ([("open", 1, str(uuid.uuid5(uuid.NAMESPACE_DNS, name)))] for name in ("ann.test", "bob.test"))
    assert [step["change"] for step in compared(a, b)["steps"]] == ["changed"]
