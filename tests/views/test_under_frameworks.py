"""`why` where a framework, a guardrail or a second try stands between the cause and the failure."""

import re
from pathlib import Path

import pytest

from agentlog.views.flow import flow
from agentlog.views.why import why, why_text
from tests.model_server import ModelServer, call
from tests.programs import Project
from tests.views.investigating import session

# The fault, the step's name, and words of the reason.
EXPECTED = {
    "asked_again": ("undetermined", None, "no recorded step went wrong"),
    "asked_again_in_vain": ("model", "m", "could not use"),
    "asked_something_else": ("model", "m", "could not use"),
    "guardrail": ("undetermined", None, "the program's guardrail said no"),
    "no_deps": ("undetermined", "balance", "got None for ctx.deps"),
    "no_output_type": ("undetermined", None, "cannot tell"),
}
REPLIES = {
    "json": '{"title": "Solar now"}',
    "prose": "It is about 41",
    "more_prose": "Just 41, I think",
    "balance": call("balance", account="A-1"),
}


def as_told(request):
    return REPLIES[re.findall(r"say: (\w+)", request.body.decode())[-1]]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("under_frameworks"))
    with ModelServer(default=as_told) as model:
        source = Path(__file__).parent.joinpath("investigations/under_frameworks.py").read_text()
        project.launch(source, **model.environment)
    return project


@pytest.mark.parametrize("name", EXPECTED)
def test_only_what_the_record_shows_is_named(recorded, name):
    verdict = why(session(recorded, name))
    fault, step, words = EXPECTED[name]

    assert (verdict["fault"], verdict.get("name")) == (fault, step), why_text(verdict)
    assert words in verdict["reason"]


@pytest.mark.parametrize("name", ["batch", "awaited_batch"])
def test_one_item_of_a_batch_fails_and_the_others_are_cancelled(recorded, name):
    run = session(recorded, name)
    assert [one["status"] for one in flow(run)["agents"][1:]] == ["cancelled", "error", "cancelled"]
    verdict = why(run)
    (named,) = (one for one in verdict["evidence"] if one["step"] == verdict["step"])
    assert 'replied "It is about 41"' in named["text"]


@pytest.mark.parametrize("flags", [[], ["--agentlog"]])
def test_the_views_say_when_pytest_ran_without_the_plugin(project, flags):
    project.write("test_sum.py", "def test_sum():\n    assert 1 + 1 == 3")
    command = ("agentlog", "run", "--", "pytest", "-p", "agentlog", *flags)
    project.run(*command, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    for view in ("why", "context"):
        assert ("run pytest with --agentlog" in project.agentlog(view).stdout) == (not flags)
