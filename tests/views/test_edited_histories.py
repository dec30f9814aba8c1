"""`why` names the step that broke a history, and looks behind a lookup to the call that wrote."""

import pytest

from agentlog.views.context.plan import render_context
from agentlog.views.why import why, why_text
from tests.views import investigating

# The fault, the step's name, and words of the reason.
EXPECTED = {
    "loaded_without_the_call": ("harness", "load_chat", "a result for call_7, but not the call"),
    "loaded_without_the_result": ("harness", "load_chat", "the call call_7, but not its result"),
    "loaded_out_of_order": ("harness", "load_chat", "before its call"),
    "loaded_with_a_result_twice": ("harness", "load_chat", "two results for call_7"),
    "loaded_whole_then_cut": ("harness", "m", "the request has a result for call_7"),
    "loaded_while_a_call_was_open": ("harness", "m", "is missing from the request"),
    "passed_on_as_it_came": ("harness", "m", "the request has a result for call_7"),
    "result_and_a_note_were_added": ("harness", "m", "the request has a result for call_7"),
    "note_that_the_caller_put_between": ("harness", "m", '"Be brief." between the call call_7'),
    "broken_chat_that_was_not_sent": ("harness", "m", "the request has a result for call_7"),
    "none_after_a_log_line": ("tool", "get_user", "could not use"),
    "result_that_was_never_stored": ("harness", "m", "is missing from the request"),
    "call_that_the_model_got_wrong": ("model", "m", "the model's own tool call"),
    "node_speaks_before_the_result": ("harness", "remind", '"Be brief." between the call call_7'),
    "refused_for_its_roles": ("harness", "m", "Two assistant messages"),
    "refused_for_its_words": ("undetermined", None, "cannot tell"),
    "read_after_a_write": ("undetermined", None, "cannot tell"),
    "none_after_a_write": ("undetermined", None, "cannot tell"),
    "read_of_another_table": ("undetermined", "read_rows", "could not use"),
    "scrolls_and_sees_the_same": ("undetermined", "m", "may not have moved on"),
    "reads_the_same": ("model", "m", "5 times"),
    "stream_without_a_chunk": ("model", "m", "without a chunk"),
}


@pytest.fixture(scope="module")
def run_of(tmp_path_factory):
    project = investigating.run(tmp_path_factory.mktemp("edited_histories"), "edited_histories.py")
    return lambda name: investigating.session(project, f"{name}.Chat")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_step_is_named_only_for_what_it_did(run_of, name):
    investigating.check(run_of(name), "name", EXPECTED[name])


def test_a_history_is_not_blamed_for_a_refusal_of_another_kind(run_of):
    assert why(run_of("loaded_broken_and_refused_for_size"))["kind"] != "history_broken"
    assert "between the call" not in why_text(why(run_of("note_between_and_refused_for_a_setting")))


def test_the_context_has_the_step_that_broke_the_history(run_of):
    assert "remind left the history with" in render_context(run_of("node_speaks_before_the_result"), 500)


def test_the_call_that_wrote_is_the_lead_after_the_lookup(run_of):
    lookup, writer = why(run_of("read_after_a_write"))["leads"]
    assert (lookup["name"], writer["name"]) == ("read_rows", "create_table")
    assert writer["text"] == "it may have changed what read_rows then read"
