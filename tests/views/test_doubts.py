"""`why` names no party where the record shows that the program may have led it astray."""

import pytest

from tests.views import investigating

# The fault, its kind, and words of the reason.
EXPECTED = {
    "loop": ("model", "loop", "6 times"),
    "loop_after_one_item_was_sent": ("undetermined", "loop", "did not hold all that lookup had returned"),
    "loop_after_an_address_was_sent": ("harness", "result_missing", "Account object> was sent"),
    "loop_after_a_coroutine_was_sent": ("harness", "result_missing", "<coroutine object"),
    "loop_after_a_plain_tool_gave_null": ("undetermined", "no_progress", 'returned "null"'),
    "tool_that_is_given_all_arguments_as_one": (
        "undetermined",
        "tool_failed",
        "not those that the model wrote",
    ),
    "tool_that_is_given_a_dict_for_its_class": ("undetermined", "tool_failed", "its caller chose the type"),
    "loop_that_the_prompt_orders": ("undetermined", "loop", "asks for lookup each time"),
    "loop_after_the_question_was_repeated": ("undetermined", "loop", "the user's message again"),
    "loop_without_the_conversation": ("undetermined", "loop", "without the conversation"),
    "figure": ("model", "value_rejected", "could not use"),
    "figure_from_a_prompt_with_none": ("undetermined", "value_rejected", "None in place of a text"),
    "silence": ("model", "reply_empty", "no text"),
    "silence_at_a_stop_sequence": ("undetermined", "reply_empty", "stop sequences"),
    "unknown_tool": ("model", "unknown_tool", "read_article"),
    "unknown_tool_that_a_result_names": ("undetermined", "unknown_tool", "a result of lookup names it"),
    "unknown_tool_that_the_user_names": ("undetermined", "unknown_tool", "the user's message names it"),
    "refusal": ("tool", "tool_failed", "is locked"),
    "refusal_of_the_callers_amount": ("undetermined", "tool_failed", "its caller chose that argument"),
    "refusal_of_the_callers_date": ("undetermined", "tool_failed", "its caller chose that argument"),
    "missing_file_before_a_misused_reply": ("undetermined", None, "cannot tell"),
    "price_in_words": ("tool", "value_rejected", "could not use"),
    "price_in_words_beside_its_number": ("undetermined", None, "cannot tell"),
    "choice": ("model", "bad_arguments", "'blocked' is not one of"),
    "choice_that_a_tool_gave": ("undetermined", "bad_arguments", "lookup gave that value"),
    "choice_that_the_prompt_names": ("undetermined", "bad_arguments", "the system prompt names"),
    "limit": ("model", "bad_arguments", "140 is greater"),
    "limit_that_the_prompts_value_breaks": ("undetermined", "bad_arguments", "the limit may be wrong"),
    "invented_id": ("model", "invented_id", "it wrote O-5551"),
    "invented_id_after_the_true_one_was_withheld": ("undetermined", "invented_id", "lookup gave O-8842"),
    "rate_limit": ("model", "call_failed", "429"),
    "rate_limit_in_a_burst": ("undetermined", "call_failed", "sent 6 requests at once"),
    "duplicate": ("tool", "tool_failed", "UNIQUE"),
    "duplicate_of_its_own_call": ("undetermined", "tool_failed", "the same call had worked at step 1"),
    "closed_by_other_code": ("undetermined", "tool_failed", "other code may have closed"),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("doubts"), "doubts.py")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_party_is_named_only_if_nothing_excuses_it(recorded, name):
    investigating.check(investigating.session(recorded, f"{name}.Chat"), "kind", EXPECTED[name])
