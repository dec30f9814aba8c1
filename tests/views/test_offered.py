"""The context has a tool's definition where that may be the cause, and says once what requests repeat."""

import pytest

from agentlog.views.context.plan import render_context
from tests.views import investigating
from tests.views.recordings import lines_of


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    project = investigating.run(tmp_path_factory.mktemp("offered"), "offered.py")
    return lambda name, tag="llm": lines_of(render_context(investigating.session(project, name), 4000), tag)


def test_a_tool_whose_schema_the_error_speaks_of_is_shown_without_its_titles(lines):
    ((name, definition),) = lines("refused_schema")[0]["definitions"].items()
    assert (name, definition["description"]) == ("book_table", "Book a table.")
    assert definition["parameters"]["properties"] == {
        "title": {"type": "string"},
        "guests": {"type": "integer"},
    }


def test_a_tool_that_is_only_named_in_an_outage_is_not(lines):
    assert "definitions" not in lines("outage")[0]


def test_tools_that_no_model_called_have_their_descriptions(lines):
    assert lines("passed_over")[0]["definitions"]["search_the_handbook"] == {"description": "Runs a query."}
    assert not any("definitions" in line for line in lines("long_talk"))


def test_a_reply_that_says_stop_beside_a_call_of_its_own_choice_is_marked(lines):
    assert lines("stop_beside_a_call")[0]["finish"] == "stop"
    assert "finish" not in lines("forced_call")[0]


def test_the_tools_on_offer_and_the_start_of_a_conversation_are_listed_once(lines):
    calls = lines("long_talk")
    (first,) = [line for line in calls if type(line["offered"]) is list]
    assert {line["offered"] for line in calls if line is not first} == {f"(as in step {first['step']})"}
    assert sum("user: Is it windy?" in line.get("earlier", ()) for line in calls) == 1


def test_an_input_that_pydantic_quotes_for_each_error_is_shown_once(lines):
    said = lines("two_missing_fields", "error")[0]["err_msg"]
    assert (said.count("Field required"), said.count("harbour master")) == (2, 1)


def test_a_cause_does_not_repeat_what_its_wrapper_quotes(lines):
    (error,) = lines("wrapped_complaint", "error")
    assert "Field required" in error["err_msg"]
    assert (error["cause"]["err"], error["cause"].get("err_msg")) == ("ValidationError", None)
