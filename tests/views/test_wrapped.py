"""An error that the program raises for another changes neither the verdict nor the origins."""

import pytest

from agentlog.views.why import why, why_text
from tests.views import investigating

# The step that is named, or else the first lead.
LIKELIEST = {
    "own_slip_beside_an_odd_result": "load_sales",
    "result_that_no_variable_holds": "geocode",
    "prose_for_json": "m",
    "tool_on_a_models_argument": "m",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("wrapped"), "wrapped.py")


@pytest.fixture
def verdict_on(project):
    return lambda case, wrapper: why(investigating.session(project, f"{case}.{wrapper}"))


@pytest.mark.parametrize(
    "wrapper", ["with_from", "quoting", "in_its_own_words", "without_its_traceback", "after_the_last_try"]
)
@pytest.mark.parametrize("case", LIKELIEST)
def test_a_wrapped_failure_is_judged_as_the_bare_one(verdict_on, case, wrapper):
    bare, wrapped = verdict_on(case, "bare"), verdict_on(case, wrapper)

    assert (bare["leads"] or [bare])[0]["name"] == LIKELIEST[case], why_text(bare)
    for key in ("fault", "step", "reason", "leads", "evidence"):
        assert wrapped[key] == bare[key], why_text(wrapped)
    assert wrapped["symptom"]["wraps"] == {key: bare["symptom"][key] for key in ("error", "at")}
    assert f"which wraps {bare['symptom']['error']} at " in why_text(wrapped)


@pytest.mark.parametrize("way", ["that_gave_nothing", "whose_result_is_quoted"])
def test_a_raise_for_what_a_fallback_gave_has_a_reason_of_its_own(verdict_on, way):
    verdict = verdict_on("fallback", way)

    assert (verdict["name"], "wraps" in verdict["symptom"]) == ("geocode", False), why_text(verdict)


@pytest.mark.parametrize("way", ["on_purpose", "with_a_word_in_common"])
def test_an_error_that_is_suppressed_and_not_quoted_stays_out_of_the_record(project, way):
    (step,) = investigating.session(project, f"hidden.{way}").steps

    assert (step.failure.error.type, step.failure.error.cause) == ("JobError", None)


def test_a_calls_error_that_was_kept_as_text_is_judged_as_the_bare_one(verdict_on):
    bare, quoted = (verdict_on("tool_on_a_models_argument", way) for way in ("bare", "kept_as_text"))

    assert (quoted["step"], quoted["reason"]) == (bare["step"], bare["reason"]), why_text(quoted)


def test_an_error_that_was_only_logged_is_not_taken_for_a_sound_run(verdict_on):
    verdict = verdict_on("own_slip", "only_logged")

    assert verdict["reason"].startswith("the run went on after an error was logged")
    assert [one["name"] for one in verdict["evidence"]] == ["the job failed: 'rate'"]
