"""`why` where the error says what was wrong with a model call, and where it only seems to."""

import pytest

from agentlog.views.why import why, why_text
from tests.views import investigating

# The fault, its kind, and which of the model calls it is at.
IN_EVERY_FORMAT = {
    "result_left_out": ("harness", "result_missing", 2),
    "result_left_out_after_bad_arguments": ("harness", "result_missing", 2),
    "call_left_out": ("harness", "tool_call_missing", 2),
    "result_sent_twice": ("harness", "tool_call_missing", 2),
    "cut_reply": ("model", "reply_cut", 1),
    "cut_reply_and_another_error": ("undetermined", None, None),
    "empty_replies": ("model", "reply_empty", 2),
    "required_argument_left_out": ("model", "bad_arguments", 1),
}
EXPECTED = {
    **{
        f"{case}.{api}": expected
        for case, expected in IN_EVERY_FORMAT.items()
        for api in ("Chat", "Responses", "Messages")
    },
    "answered_on_the_third_try.Chat": ("undetermined", None, None),
    "another_document_is_answered.Chat": ("model", "call_failed", 2),
    "braces_in_a_template.Chat": ("undetermined", None, None),
    "short_piece_of_an_earlier_reply.Chat": ("model", "value_rejected", 2),
    "thinking_dropped.Messages": ("harness", "request_refused", 2),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("spoken_of"), "spoken_of.py")


@pytest.mark.parametrize("name", EXPECTED)
def test_the_call_is_named_only_if_the_error_is_about_its_fault(recorded, name):
    recording = investigating.session(recorded, name)
    verdict = why(recording)
    calls = [step.number for step in recording.steps if step.tag == "llm"]
    place = calls.index(verdict["step"]) + 1 if verdict["step"] else None

    assert (verdict["fault"], verdict["kind"], place) == EXPECTED[name], why_text(verdict)
