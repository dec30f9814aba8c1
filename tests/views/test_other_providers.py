"""`why` on batches, teams of agents and other providers' formats, each beside its look-alike."""

import pytest

from tests.views import investigating

NO_CAUSE = ("undetermined", None)
# The fault, its kind, and words of the reason.
EXPECTED = {
    "one_label_for_many_texts": (*NO_CAUSE, "no recorded step went wrong"),
    "one_text_again_and_again": ("model", "loop", "5 times"),
    "history_in_one_message": ("model", "loop", "5 times"),
    "only_a_counter_differs": ("model", "loop", "5 times"),
    "notes_grow_in_the_middle": ("model", "loop", "5 times"),
    "nudged_after_each_result": ("model", "loop", "5 times"),
    "forced_on_bedrock": ("undetermined", "loop", "forced"),
    "free_on_bedrock": ("model", "loop", ""),
    "forced_on_gemini": ("undetermined", "loop", "forced"),
    "free_on_gemini": ("model", "loop", ""),
    "empty_message_without_an_id": ("model", "reply_empty", ""),
    "malformed_call_on_gemini": ("model", "reply_empty", "malformed"),
    "cut_to_the_window": ("harness", "request_too_long", "only 2,048 tokens"),
    "within_the_window": ("model", "value_rejected", ""),
    "error_in_a_document": ("undetermined", "odd_error", "returned an error"),
    "first_agent_had_nothing": ("undetermined", "value_rejected", "lookup gave []"),
    "first_agent_had_it": ("model", "value_rejected", ""),
    "empty_was_the_answer": ("undetermined", "value_rejected", "it wrote the value"),
    "input_was_withheld": (*NO_CAUSE, ""),
    "made_to_answer": ("undetermined", "value_rejected", "turns had run out"),
    "free_to_answer": ("model", "value_rejected", ""),
    "check_that_crashes": ("undetermined", "action_failed", "Check is_number failed"),
    "text_in_place_of_a_record": ("undetermined", "action_failed", "get_order returned the text"),
    "count_in_a_dict_of_its_own": (*NO_CAUSE, ""),
    "old_error_raised": ("undetermined", "tool_failed", "step 2, and the program raised the old error"),
    "last_error_raised": ("tool", "tool_failed", "slow"),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("other_providers"), "other_providers.py")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_party_is_named_only_where_the_record_sets_it_apart(recorded, name):
    investigating.check(investigating.session(recorded, f"{name}.Chat"), "kind", EXPECTED[name])
