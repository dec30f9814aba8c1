"""A tool is not blamed for a variable that another tool changed, and both views point at that one."""

import pytest

from agentlog.views.context.plan import render_context
from agentlog.views.why import why, why_text
from tests.views import investigating
from tests.views.recordings import lines_of

CHANGED = {
    "module_variable": ("search_news", "LIMITS"),
    "rebound_variable": ("sign_out", "CURRENCY"),
    "part_under_another_name": ("sell", "STOCK"),
    "attribute": ("archive", "self.queue"),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return investigating.run(tmp_path_factory.mktemp("shared_state"), "shared_state.py")


@pytest.mark.parametrize("name", CHANGED)
def test_the_tool_that_changed_the_variable_is_the_first_lead(recorded, name):
    recording = investigating.session(recorded, f"{name}.run")
    verdict, (tool, variable) = why(recording), CHANGED[name]
    lead, error = verdict["leads"][0], lines_of(render_context(recording, 500))[0]

    assert (verdict["fault"], verdict["step"], lead["name"]) == ("undetermined", None, tool), why_text(
        verdict
    )
    assert lead["text"].startswith(f"its code changes `{variable}")
    assert [(one["step"], one["by"]) for one in error["origin"]] == [(lead["step"], "changed")]


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("copy", "price_of_ink"),
        ("changed_only_afterwards", "greet"),
        ("attribute_of_another_class", "next_job"),
        ("misuse_of_its_type", "report"),
    ],
)
def test_a_tool_is_named_if_no_other_can_have_left_it_the_fault(recorded, name, tool):
    verdict = why(investigating.session(recorded, f"{name}.run"))

    assert (verdict["fault"], verdict["name"]) == ("tool", tool), why_text(verdict)
