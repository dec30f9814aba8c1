"""`why` on what a gateway really answered, and on a model's words that the program used as they stood."""

import pytest

from agentlog.analysis.investigation import Investigation
from agentlog.views.context.plan import render_context
from agentlog.views.why import why, why_text
from tests.views import investigating
from tests.views.recordings import lines_of

pytestmark = pytest.mark.slow

# The fault, the step's name, and words of the reason.
NAMED = {
    "no_choices": ("model", "m", "its reply has no choices"),
    "only_words": ("model", "m", "the worker ran out of memory"),
    "broken_off_upstream": ("model", "m", "the upstream provider hung up"),
    "error_code_for_a_list": ("tool", "list_chunks", "returned an error"),
    "fenced_query": ("undetermined", "m", "the code that run_query could not read"),
    "unknown_speaker": ("undetermined", "m", "could not use (KeyError)"),
    "remedy_that_changes_nothing": ("harness", "m", "maximum context length"),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = investigating.run(tmp_path_factory.mktemp("as_written"), "as_written.py")
    return lambda name: investigating.session(project, f"{name}.Chat")


@pytest.mark.parametrize("name", NAMED)
def test_the_step_is_named_with_its_reason(recorded, name):
    investigating.check(recorded(name), "name", NAMED[name])


@pytest.mark.parametrize(
    "name", ["record_with_a_code", "missing_table", "text_pasted_into_a_query", "nothing_to_cluster"]
)
def test_no_party_is_named_for_what_only_looks_alike(recorded, name):
    verdict = why(recorded(name))

    assert verdict["symptom"] is not None
    assert verdict["fault"] == "undetermined", why_text(verdict)
    assert "could not read" not in verdict["reason"]


@pytest.mark.parametrize("name", ["judge_says_no", "id_that_a_table_lacks"])
def test_a_step_that_may_be_right_is_only_a_lead(recorded, name):
    verdict = why(recorded(name))

    assert (verdict["step"], [one["step"] for one in verdict["leads"]]) == (None, [1]), why_text(verdict)


def test_a_receipt_with_status_200_is_no_failure(recorded):
    assert [step.status for step in recorded("receipt").steps] == ["ok"]


def test_an_empty_search_is_the_origin_but_not_the_cause(recorded):
    verdict = why(recorded("empty_search"))

    assert [one["name"] for one in verdict["evidence"] if "`found` came from" in one["text"]] == ["Shelves"]
    assert verdict["step"] is None


@pytest.mark.parametrize("name", ["model_in_a_constant", "model_in_a_setting", "model_in_a_field"])
def test_a_computed_value_is_traced_to_a_model_that_a_variable_names(recorded, name):
    assert [step.name for step in Investigation(recorded(name)).trail.sources] == ["m"]


@pytest.mark.parametrize(
    "name", ["model_of_another_scope", "model_that_was_changed", "model_in_a_price_list"]
)
def test_a_variable_that_did_not_name_the_calls_model_gives_no_origin(recorded, name):
    assert Investigation(recorded(name)).trail.sources == []


def test_the_context_has_the_fault_of_a_reply_on_the_trail(recorded):
    (line,) = lines_of(render_context(recorded("unknown_tool"), 4000), "llm")

    assert line["odd"] == "it asked for transfer, which is not among the tools: lookup"


def test_the_context_shows_that_a_message_was_sent_twice(recorded):
    (line,) = lines_of(render_context(recorded("sent_twice"), 4000), "llm")

    assert line["in"] == "Which faults has it?\nWhich faults has it?"
