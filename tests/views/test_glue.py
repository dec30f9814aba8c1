"""`why` blames no model or tool for the code between them, and still blames its look-alike."""

import pytest

from tests.views import investigating

NO_CAUSE = ("undetermined", None)
# The fault, its kind, and words of the reason.
EXPECTED = {
    "validator_that_crashes": ("undetermined", "call_failed", "the program's Invoice.clean"),
    "null_for_an_empty_prompt": ("undetermined", "value_rejected", ""),
    "template_with_a_dollar": ("harness", "template_unfilled", "$invoice_text"),
    "action_cut_by_a_pattern": (*NO_CAUSE, "other arguments than the model wrote"),
    "action_of_a_broken_tool": ("tool", "tool_failed", "'sky'"),
    "summary_without_the_prompt": (*NO_CAUSE, "no recorded step went wrong"),
    "next_turn_without_the_prompt": ("harness", "system_prompt_gone", ""),
    "placeholder_in_a_draft": (*NO_CAUSE, "no recorded step went wrong"),
    "placeholder_in_a_constant": ("harness", "template_unfilled", "{name}"),
    "words_before_a_tool_call": (*NO_CAUSE, ""),
    "words_as_the_answer": ("model", "value_rejected", ""),
    "sentence_that_was_asked_for": ("undetermined", "value_rejected", ""),
    "sentence_in_place_of_a_number": ("model", "value_rejected", ""),
    "key_that_the_program_removed": (*NO_CAUSE, ""),
    "format_that_a_retry_dropped": ("undetermined", "value_rejected", "lacks the output format"),
    "fallback_to_another_format": (*NO_CAUSE, "no recorded step went wrong"),
    "sent_with_line_numbers": (*NO_CAUSE, "no recorded step went wrong"),
    "sent_without_a_line": ("harness", "result_altered", ""),
    "sent_with_a_word_more": ("harness", "result_altered", "not approved"),
    "sent_as_a_handle": (*NO_CAUSE, "no recorded step went wrong"),
    "cut_after_its_own_note": ("harness", "result_cut", ""),
    "sent_without_markup": (*NO_CAUSE, "no recorded step went wrong"),
    "sent_as_a_date": (*NO_CAUSE, "no recorded step went wrong"),
    "sent_as_another_date": ("harness", "result_altered", "1970"),
    "cut_and_said_so": (*NO_CAUSE, "may be normal"),
    "cut_in_silence": ("harness", "result_cut", ""),
    "cut_and_continued": (*NO_CAUSE, "no recorded step went wrong"),
    "table_gone_after_an_action": ("undetermined", "tool_failed", "run_migration may have changed"),
    "table_gone_after_a_lookup": ("tool", "tool_failed", "no such table"),
    "request_too_large_for_the_rate": ("undetermined", "call_failed", "about the request"),
    "other_results_in_another_format": ("model", "call_failed", "503"),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("glue"), "glue.py")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_party_answers_only_for_its_own_part(recorded, name):
    investigating.check(investigating.session(recorded, f"{name}.Chat"), "kind", EXPECTED[name])
