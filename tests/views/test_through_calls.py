"""`why` follows a value through the calls between its step and the failing line."""

import pytest

from agentlog.views.why import why, why_text
from tests.views import investigating

LIKELIEST = {
    "price_of_a_models_item": "price_of",
    "label_of_a_tools_row": "m",
    "price_that_a_tool_passed_on": "load_expense",
    "number_times_text": "get_rate",
    "text_under_a_number": "m",
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("through_calls"), "through_calls.py")


@pytest.mark.parametrize("name", LIKELIEST)
def test_the_step_that_gave_the_value_is_named_or_leads(recorded, name):
    verdict = why(investigating.session(recorded, f"{name}.Chat"))

    assert (verdict["leads"] or [verdict])[0]["name"] == LIKELIEST[name], why_text(verdict)


@pytest.mark.parametrize(
    "name",
    [
        "set_of_a_tools_values",
        "never_awaited",
        "one_past_the_end",
        "row_of_a_method_with_the_helpers_name",
        "lowers_the_names_once",
    ],
)
def test_no_step_is_named_for_the_programs_own_slip(recorded, name):
    verdict = why(investigating.session(recorded, f"{name}.Chat"))

    assert verdict["symptom"] is not None
    assert verdict["step"] is None, why_text(verdict)


@pytest.mark.parametrize(
    ("name", "var", "makers"),
    [("small_score", "score", ["load_expense", "m"]), ("second_of_those_gathered", "to_stay", ["hotels"])],
)
def test_a_value_too_common_to_be_sought_is_traced_by_the_source(recorded, name, var, makers):
    evidence = why(investigating.session(recorded, f"{name}.Chat"))["evidence"]

    assert [one["name"] for one in evidence if f"`{var}` came from here" in one["text"]] == makers


def test_a_request_has_the_programs_nearest_functions(recorded):
    (call,) = (one for one in investigating.session(recorded, "small_score.Chat").steps if one.tag == "llm")

    assert call.request.via == ["send", "reply_to", "small_score"]
