"""Among many calls, `why` names the one that the failure is about, or none."""

import pytest

from agentlog.views.why import why, why_text
from tests.views import investigating

NO_CAUSE = ("undetermined", None)
# The fault and the step.
EXPECTED = {
    "null_in_the_field_that_is_read": ("tool", 17),
    "null_that_get_reads": ("tool", 8),
    "null_that_itemgetter_reads": ("tool", 8),
    "stopped_once_done": NO_CAUSE,
    "stopped_once_complete": NO_CAUSE,
    "stopped_while_ids_change": ("model", 1),
    "stopped_at_a_hundred": NO_CAUSE,
    "text_in_the_field_that_is_read": ("undetermined", 12),
    "count_beside_a_large_amount": NO_CAUSE,
    "label_beside_a_duplicate_key": NO_CAUSE,
    "time_that_is_sent_with_a_space": NO_CAUSE,
    "none_from_a_sort": NO_CAUSE,
    "finished_poll_then_a_slip": NO_CAUSE,
    "no_json_in_any_try": ("model", 1),
    "veto_that_was_caught": ("undetermined", 1),
    "error_that_was_caught": ("tool", 1),
    "braces_in_one_ticket": NO_CAUSE,
    "braces_in_each_ticket": ("harness", 1),
    "braces_in_another_template": ("harness", 7),
    "silence_in_place_of_code": ("model", 1),
    "silence_that_was_forbidden": ("model", 1),
    "silence_in_place_of_a_list": ("model", 1),
    "none_that_was_appended": ("tool", 5),
    "silence_that_was_asked_for": NO_CAUSE,
    "silence_in_place_of_a_label": ("model", 1),
}


@pytest.fixture(scope="module")
def verdict_on(tmp_path_factory):
    project = investigating.run(tmp_path_factory.mktemp("many_calls"), "many_calls.py")
    return lambda name: why(investigating.session(project, f"{name}.Chat"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_harmless_oddity_is_not_the_cause(verdict_on, name):
    verdict = verdict_on(name)
    assert (verdict["fault"], verdict["step"]) == EXPECTED[name], why_text(verdict)


def test_a_sum_that_cannot_be_stored_is_traced_to_what_was_added(verdict_on):
    assert "`change` came from" in why_text(verdict_on("sum_that_cannot_be_stored"))


def test_a_record_that_was_printed_is_traced_to_its_tool(verdict_on):
    evidence = verdict_on("record_that_was_printed")["evidence"]
    assert [one["step"] for one in evidence if "came from here" in one["text"]] == [1]


def test_many_users_may_ask_the_same(verdict_on):
    assert verdict_on("same_question_in_each_task")["also"] == []
