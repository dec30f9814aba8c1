"""`why` on pairs of runs in which the same thing goes wrong on the way, and is the cause in only one."""

import pytest

from agentlog.views.why import why, why_text
from tests.views import investigating

NO_CAUSE = ("undetermined", None, "")
# The fault, the step's name, and words of the reason.
EXPECTED = {
    "failure_before_another_question": NO_CAUSE,
    "crash_after_a_refusal_that_the_model_got_over": ("tool", "lookup", "ZeroDivisionError"),
    "failure_before_this_answer": ("tool", "lookup", "the ledger is closed"),
    "failure_and_a_misspelt_key": NO_CAUSE,
    "bound_broken_after_a_tool_gave_cents": NO_CAUSE,
    "bound_broken_after_a_sound_result": ("model", "m", "6450 is greater than the maximum of 500"),
    "loop_given_up_on_one_line": ("model", "m", "the same tool call 6 times"),
    "key_of_a_call_that_failed": ("tool", "forecast", "the feed is down"),
    "choice_that_an_enum_lacks": NO_CAUSE,
    "key_sought_in_an_empty_dict": NO_CAUSE,
    "path_that_the_program_gave": ("undetermined", "load", "the path that the program gave it"),
    "path_that_the_tool_made": ("tool", "load", "prices.cvs"),
    "json_that_the_program_broke": NO_CAUSE,
    "null_for_a_text_that_the_program_cut": ("undetermined", "m", "the record does not say"),
    "null_that_the_schema_allows": NO_CAUSE,
    "null_that_the_prompt_asks_for": NO_CAUSE,
    "null_that_nothing_allows": ("model", "m", "could not use"),
    "json_with_other_keys": ("undetermined", "m", "the record does not say"),
    "prose_of_a_tool_passed_on_as_the_answer": ("undetermined", "lookup", "the record does not say"),
    "clean_up_that_fails_after_a_failed_call": NO_CAUSE,
    "clean_up_that_fails_by_itself": ("undetermined", "get_job", "could not use"),
    "key_that_the_program_took_out": NO_CAUSE,
    "chunk_without_text": NO_CAUSE,
    "chunk_without_choices": NO_CAUSE,
    "typed_answer_that_is_read_as_a_dict": NO_CAUSE,
    "reply_in_a_list_that_is_too_long": NO_CAUSE,
    "number_in_the_range_that_the_prompt_gives": NO_CAUSE,
    "miss_of_a_cache": ("undetermined", None, "the run went on"),
    "miss_of_a_glossary": ("tool", "read_glossary", "FileNotFoundError"),
    "answer_forced_after_an_error": ("undetermined", "m", "the record does not say"),
    "offered_tool_without_a_function": NO_CAUSE,
    "job_that_stays_running": ("undetermined", "lookup", 'returned {"status":"running"} at least'),
    "loop_that_tool_choice_forced": ("undetermined", "m", "tool_choice forced a tool call"),
    "another_provider_answers": ("undetermined", None, "the run went on"),
    "another_job_follows": ("tool", "order_refund", "read timed out"),
    "search_that_ends_by_its_own_exception": ("undetermined", None, "no recorded step went wrong"),
    "room_kept_for_the_reply": ("harness", "m", "it kept 8,000 tokens for the reply"),
    "one_result_fills_the_window": ("harness", "get_recipe", "added 76,000 characters"),
    "many_results_fill_the_window": ("harness", "m", "8 tool messages took up"),
    "two_indexes": ("model", "m", "could not use"),
    "query_with_another_model": ("harness", "embed-large", "after 12 calls with embed-small"),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("in_passing"), "in_passing.py")


@pytest.mark.parametrize("name", EXPECTED)
def test_it_is_named_only_where_the_failure_can_stem_from_it(recorded, name):
    investigating.check(investigating.session(recorded, f"{name}.Chat"), "name", EXPECTED[name])


def test_the_call_whose_failure_set_off_a_clean_up_is_the_first_lead(recorded):
    verdict = why(investigating.session(recorded, "clean_up_that_fails_after_a_failed_call.Chat"))
    assert verdict["leads"][0]["name"] == "download"


def test_an_earlier_row_of_a_loop_is_not_traced_to_its_last_call(recorded):
    assert "`row` came from" not in why_text(why(investigating.session(recorded, "first_row_of_a_loop.Chat")))
