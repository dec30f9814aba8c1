"""A value's origin is the step that made it, and not one that only holds it too."""

import pytest

from agentlog.analysis.investigation import Investigation
from agentlog.views.why import why
from tests.views import investigating

# The steps that the values on the failing line are traced to.
ORIGINS = {
    "arguments_with_an_earlier_id": {2},
    "name_of_an_offered_tool": {2},
    "retry_in_a_handler": {3},
    "match_on_a_reply": {3},
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = investigating.run(tmp_path_factory.mktemp("look_alikes"), "look_alikes.py")
    return lambda name: investigating.session(project, f"{name}.Chat")


@pytest.mark.parametrize("name", ORIGINS)
def test_a_failing_value_is_traced_to_its_maker_alone(runs, name):
    origins = Investigation(runs(name)).trail.origins
    assert {one.step.number for one in origins if one.is_central} == ORIGINS[name]


def test_a_request_has_only_the_newest_of_two_equal_results(runs):
    case = Investigation(runs("same_result_each_turn"))
    assert [one.step.number for one in case.origins.of_step(case.steps[4]).origins] == [4]


def test_the_name_of_a_file_is_not_the_text_that_could_not_be_compiled(runs):
    assert why(runs("name_of_compiled_source"))["fault"] == "undetermined"
