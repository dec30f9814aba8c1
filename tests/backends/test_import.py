import json

import pytest

from agentlog.journal import lookup
from agentlog.trace_import.backends import SPANS_A_PAGE, TRACES_A_PAGE
from tests.backends import servers
from tests.model_server import ModelServer
from tests.programs import Project
from tests.trace_import.runs import CONTENT, crash_the_agent, laptop_beside, outline

pytestmark = pytest.mark.backend

SERVICE = "refunds"
NOTES = max(SPANS_A_PAGE, TRACES_A_PAGE) + 20
"""Each is a trace of its own, so that both backends need several pages."""


@pytest.fixture(scope="module")
def run(tmp_path_factory, collector, phoenix):
    project = Project(tmp_path_factory.mktemp("fleet"))
    where = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.http_url, "OTEL_SERVICE_NAME": SERVICE}
    with ModelServer() as model:
        recording = crash_the_agent(project, model, NOTES=NOTES, **where, **CONTENT)
    collector.jaeger.spans(SERVICE, len(recording.steps))
    servers.eventually(lambda: phoenix.spans(SERVICE, len(recording.steps)), seconds=240)
    servers.eventually(lambda: {step.first.span for step in recording.steps} <= collector.span_ids())
    return recording


def check(laptop, run):
    session = run.session.info.id
    assert outline(lookup.load(laptop.store, session)) == outline(run)
    context = laptop.agentlog("context", session).stdout
    assert '"origin":[{"var":"currency","step":3' in context
    assert "missing" not in context
    assert "Refund order A-1001." in laptop.agentlog("show", session, "2", "--request").stdout


def test_the_collectors_file_gives_the_session(project, run, collector):
    project.agentlog("import", collector.file)
    check(project, run)


def test_jaegers_download_gives_the_session(project, run, jaeger):
    project.write("traces.json", json.dumps(jaeger.traces(SERVICE), indent=4))
    project.agentlog("import", "traces.json")
    check(project, run)


@pytest.mark.parametrize("backend", ["jaeger", "phoenix"])
def test_a_session_is_pulled_through_all_pages(project, run, request, backend):
    url, (root, child) = request.getfixturevalue(backend).url, run.sessions
    project.agentlog("pull", url, "--session", root)
    check(project, run)

    named = ("--service" if backend == "jaeger" else "--project", SERVICE)
    again = json.loads(project.agentlog("pull", url, "--session", child, *named, "--json").stdout)
    assert (again["spans"], again["new_spans"]) == (NOTES, 0)
    for wanted in (("--session", "a/b?c&d"), ("--trace", "abc")):
        assert f"has no {wanted[0][2:]}" in project.agentlog("pull", url, *wanted, exits=2).stderr


def test_links_from_both_uis_are_pulled(project, run, jaeger, phoenix):
    root, trace = run.session.info.id, run.steps[-1].first.trace
    page = json.loads(servers.fetch(f"{phoenix.url}/v1/sessions/{root}"))["data"]
    in_phoenix = f"{phoenix.url}/projects/{page['project_id']}"
    for number, link in enumerate((f"{jaeger.url}/trace/{trace}", f"{in_phoenix}/spans/{trace}?selected=1")):
        laptop = laptop_beside(project, str(number))
        said = laptop.agentlog("pull", link).stdout
        assert "4 missing steps: 1-4" in said
        assert f"--session {root} pulls them all" in said
        assert laptop.lines("error")[0]["locals"]["currency"]["v"] == "XTS-minor"
    laptop.agentlog("pull", f"{in_phoenix}/sessions/{page['id']}")
    check(laptop, run)
