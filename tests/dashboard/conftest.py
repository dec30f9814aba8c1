import pytest

from tests.dashboard.dashboard_client import go_on, serving, waiting_agent
from tests.model_server import ModelServer
from tests.programs import Project


@pytest.fixture(scope="module")
def crashed(tmp_path_factory):
    """A project with one run of the support agent, which crashed, and its dashboard."""
    project = Project(tmp_path_factory.mktemp("crashed"))
    with ModelServer() as model, serving(project, model, AGENTLOG_TOKEN=' "open+sesame" ') as dashboard:
        with waiting_agent(project, model) as agent:
            go_on(agent)
            assert agent.wait(60) == 1
        yield project, dashboard


@pytest.fixture(autouse=True)
def _only_the_scripted_model(model, monkeypatch):
    for name, value in model.environment.items():
        monkeypatch.setenv(name, value)
