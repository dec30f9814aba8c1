import contextlib
import math
import random

import numpy
import pytest

import agentlog
from agentlog.analysis.tasks.chance import log_chance
from agentlog.journal import excerpt, reader
from agentlog.views.context.plan import render_context
from agentlog.views.failure_groups import failure_lines, failures_in
from agentlog.views.why import why


def lookup(result, name="lookup"):
    with agentlog.tool_call(name) as call:
        call["result"] = result


def run_tasks(attempt, count=40):
    for number in range(count):
        with contextlib.suppress(LookupError), agentlog.session("agent", f"task-{number}"):
            agentlog.outcome(attempt(number))


def groups(recorded):
    return {group["cause"]: group["count"] for group in failures_in(recorded.recording())["groups"]}


def test_an_outcome_is_a_span_with_the_evaluation_attributes_and_the_last_one_counts(recorded):
    with agentlog.session("agent", "task"):
        agentlog.outcome(True)
        agentlog.outcome(numpy.False_, score=numpy.float32(0.25), expected="a", got="sk-proj-" + "Qz7" * 16)

    span = [span for span in recorded.exported.get_finished_spans() if span.name == "outcome"][-1]
    evaluation = {"name": "outcome", "score.label": "fail", "score.value": 0.25}
    assert dict(span.events[0].attributes) == {
        f"gen_ai.evaluation.{key}": one for key, one in evaluation.items()
    }
    assert dict(span.events[0].attributes).items() <= dict(span.attributes).items()
    said = why(recorded.recording())["symptom"]["error"]
    assert said.startswith('task failed (expected "a", got "<redacted:')
    assert "Qz7" not in str(dict(span.attributes))


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        ({"price": "1,200.00", "tags": ["a"]}, 'price contains ","'),
        ({"price": None, "tags": ["a"]}, "price is None"),
        ({"tags": ["a"]}, "price is missing"),
        ({"price": "9.50", "tags": []}, "tags is empty"),
        ({"price": "9.50", "tags": ["a"] * 9}, "tags has at least 9 items"),
    ],
)
def test_an_oddity_is_named(recorded, odd, cause):
    def attempt(number):
        lookup(
            odd if number % 10 == 3 else {"price": f"{8 + number % 2}.50", "tags": ["a"] * (1 + number % 3)}
        )
        return number % 10 != 3

    run_tasks(attempt)
    assert groups(recorded) == {f"lookup's result.{cause}": 4}


def test_causes_that_end_in_the_same_apology_stay_apart(recorded):
    def attempt(number):
        lookup({"stock": {0: None, 5: -1}.get(number % 10, 7)})
        lookup("sorry" if number % 5 == 0 else "done", "reply")
        return number % 5 != 0

    run_tasks(attempt, 60)
    assert groups(recorded) == {"lookup's result.stock is None": 6, "lookup's result.stock is negative": 6}


def test_random_failures_get_no_group_from_noise_or_from_the_grader(recorded):
    rng = random.Random(0)

    def attempt(_):
        passed = rng.random() > 0.2
        with contextlib.suppress(KeyError), agentlog.tool_call("cache"):
            {0: 1, 1: 1}[rng.randrange(3)]
        lookup({"size": rng.randrange(100), "colour": rng.choice(["red", "green", None])})
        lookup({"passed": passed}, "grade_answer")
        agentlog.log("graded", passed=passed)
        return passed

    run_tasks(attempt)
    recording = recorded.recording()
    assert groups(recorded) == {}
    assert "nothing in common" in "\n".join(failure_lines(failures_in(recording), None))
    assert "nothing in common" in render_context(recording, 500)
    assert why(recording)["step"] is None


def test_a_task_that_an_exception_ended_has_failed_though_it_gave_no_outcome(recorded):
    def attempt(number):
        with agentlog.tool_call("lookup"):
            if number % 3 == 0:
                raise LookupError(f"no order {number}")
        return True

    run_tasks(attempt, 6)
    assert groups(recorded) == {"LookupError: no order 0": 2}
    assert "\n# 2 of 6 failed\n" in render_context(recorded.recording(), 500)


def test_tasks_whose_steps_were_not_read_are_not_compared(recorded):
    def attempt(number):
        lookup({"size": 1})
        return number < 35

    run_tasks(attempt)
    recording = reader.read_excerpt(recorded.state.journal.launch, excerpt.USUAL._replace(newest=12_000))
    assert recording.unread
    found = failures_in(recording)
    assert (found["failed"], found["groups"]) == (5, [])


def test_the_chance_is_that_of_fishers_exact_test():
    ways = sum(math.comb(10, hits) * math.comb(40, 8 - hits) for hits in range(5, 9))
    assert math.exp(log_chance(5, 8, 10, 50)) == pytest.approx(ways / math.comb(50, 8))
