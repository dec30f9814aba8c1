"""Calls that look like tries of one another, and are not."""

import pytest

from agentlog.views.why import why
from tests.model_server import Fail
from tests.views.test_application_shapes import crash


def is_retried(project):
    return any("retried" in line for line in project.lines("error"))


@pytest.mark.parametrize(
    ("name", "values", "is_a_retry"),
    [
        ("deadline", ["2027-02-01", "2027-03-01"], False),
        ("attempt_id", ["quiz-1", "quiz-2"], False),
        ("attempt_id", ["9f31ab0c44", "7c01e9d2aa"], True),
        ("timeout", ["5s", "30s"], True),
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
