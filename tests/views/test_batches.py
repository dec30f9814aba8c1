"""`why` names the one reply of many that is at fault, and never the newest for being the newest."""

import pytest

from tests.views import investigating

# The fault, its step, and words of the reason.
EXPECTED = {
    "other_key": ("model", 3, "lacks score and has rating in 1 of 8 replies"),
    "null_score": ("undetermined", 3, "score: None in 1 of 8 replies"),
    "empty_reply": ("model", 3, "no text"),
    "refusal": ("model", 3, "it refused"),
    "odd_reply_and_another_key": ("undetermined", None, "cannot tell"),
    "null_of_a_reply_and_none_of_a_tool": ("tool", 9, "load_template"),
    "null_that_was_asked_for": ("undetermined", None, "cannot tell"),
    "records_that_are_sorted": ("undetermined", None, "cannot tell"),
    "reply_object_used_as_a_record": ("undetermined", None, "cannot tell"),
    "method_that_no_text_has": ("undetermined", None, "cannot tell: the failing values"),
    "nan_in_a_record": ("tool", 7, "amount: NaN in 1 of 7 calls"),
    "nan_in_a_prompt": ("tool", 1, "NaN"),
    "overflow_by_the_program": ("harness", 2, "1 user message took up 14,500"),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("batches"), "batches.py")


@pytest.mark.parametrize("name", EXPECTED)
def test_the_verdict(recorded, name):
    investigating.check(investigating.session(recorded, f"{name}.Chat"), "step", EXPECTED[name])
