"""Calls that look like tries of one another, and are not."""

import pytest

from agentlog.views.why import why
from tests.model_server import Fail, call
from tests.views.test_application_shapes import crash


def is_retried(project):
    return any("retried" in line for line in project.lines("error"))


@pytest.mark.parametrize(
    ("name", "values", "is_a_retry"),
    [
        ("deadline", ["2027-02-01", "2027-03-01"], False),
        ("attempt_id", ["quiz-1", "quiz-2"], False),
        ("attempt_id", ["9f31ab0c44", "7c01e9d2aa"], True),
        ("timeout", ["5 seconds", "30 seconds"], True),
        ("retry_reason", ["", "timed out"], True),
    ],
)
def test_an_argument_named_like_a_limit_may_be_the_subject(project, name, values, is_a_retry):
    program = f"""
        @agentlog.tool
        def fetch(project, {name}):
            if {name} == {values[0]!r}:
                raise TimeoutError("timed out")
            return ["write the spec"]

        found = {{}}
        for each in {values}:
            try:
                found[each] = fetch("apollo", each)
            except TimeoutError:
                pass
        found[{values[0]!r}]
    """
    crash(project, program)
    assert is_retried(project) == is_a_retry
    assert (why(project.recording)["step"] == 1) != is_a_retry


@pytest.mark.parametrize(("second", "is_a_retry"), [("Dates", False), ("People", True), (None, True)])
def test_one_prompt_with_another_schema_is_no_retry(project, second, is_a_retry):
    program = f"""
        for name in ("People", {second!r}):
            form = dict(type="json_schema", json_schema=dict(name=name, schema=dict(type="object")))
            try:
                ask("Extract: Ana signed on 3 May.", **(dict(response_format=form) if name else {{}}))
            except openai.APIError:
                pass
        raise LookupError
    """
    crash(project, program, Fail(400), "{}")
    assert is_retried(project) == is_a_retry


def test_a_forced_tool_in_place_of_a_refused_schema_is_a_retry(project):
    program = """
        form = dict(type="json_schema", json_schema=dict(name="invoice", schema=dict(type="object")))
        tool = dict(type="function", function=dict(name="extract"))
        try:
            ask("Extract invoice 17.", response_format=form)
        except openai.APIError:
            ask("Extract invoice 17.", tools=[tool], tool_choice=tool)
        raise LookupError
    """
    crash(project, program, Fail(400), call("extract", total=120))
    assert is_retried(project)


@pytest.mark.parametrize(("missing", "fault"), [("XAU", "tool"), ("USD", "undetermined")])
def test_a_failed_call_left_out_only_the_key_that_its_other_calls_lack(project, missing, fault):
    program = f"""
        @agentlog.tool
        def rate(quote, base):
            if base == "XAU":
                raise ConnectionError("feed down")
            return dict(GBP=1.27, EUR=1.09)[base]

        rates = {{}}
        for base in ("GBP", "XAU", "EUR"):
            try:
                rates[base] = rate("USD", base)
            except ConnectionError:
                pass
        rates[{missing!r}]
    """
    crash(project, program)
    assert why(project.recording)["fault"] == fault
