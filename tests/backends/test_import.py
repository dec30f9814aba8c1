import json
import urllib.error
import urllib.request

import pytest

from agentlog.journal import lookup
from agentlog.trace_import.backends import SPANS_A_PAGE, TRACES_A_PAGE
from agentlog.views.why import why
from tests.backends import servers
from tests.model_server import ModelServer
from tests.programs import Project
from tests.trace_import.runs import CONTENT, cause, crash_the_agent, laptop_beside, outline
from tests.trace_import.stand_in import serving
from tests.trace_import.traces import TRACE, pairs, protobuf, request, span

pytestmark = pytest.mark.backend

SERVICE = "refunds"
TASKS = max(SPANS_A_PAGE, TRACES_A_PAGE) + 20
"""Each is a task, and so a trace of its own, so that both backends need several pages."""


def record(project, collector, phoenix, service, **variables):
    where = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.http_url, "OTEL_SERVICE_NAME": service}
    with ModelServer() as model:
        recording = crash_the_agent(project, model, **where, **variables)
    count = len(recording.steps) + len(recording.sessions)
    collector.jaeger.spans(service, count)
    servers.eventually(lambda: phoenix.spans(service, count), seconds=240)
    servers.eventually(lambda: {step.first.span for step in recording.steps} <= collector.span_ids())
    return recording


@pytest.fixture(scope="module")
def run(tmp_path_factory, collector, phoenix):
    project = Project(tmp_path_factory.mktemp("fleet"))
    return record(project, collector, phoenix, SERVICE, TASKS=TASKS, **CONTENT)


@pytest.fixture(scope="module")
def new_jaeger(jaeger):
    """The real one, without the routes that later versions removed."""

    def answer(path):
        try:
            return (200, {}, servers.fetch(jaeger.url + path).decode()) if "/v3/" in path else (404, {}, "")
        except urllib.error.HTTPError as error:
            with error:
                return error.code, {}, error.read().decode()

    with serving(answer) as server:
        yield server


def check(laptop, run):
    session = run.session.info.id
    pulled = lookup.load(laptop.store, session)
    assert outline(pulled) == outline(run)
    assert why(pulled) == why(run)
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


@pytest.mark.parametrize("backend", ["jaeger", "new_jaeger", "phoenix"])
def test_a_session_is_pulled_through_all_pages(project, run, request, backend):
    url, (root, auditor, *_) = request.getfixturevalue(backend).url, run.sessions
    project.agentlog("pull", url, "--session", root)
    check(project, run)

    named = ("--project" if backend == "phoenix" else "--service", SERVICE)
    again = json.loads(project.agentlog("pull", url, "--session", auditor, *named, "--json").stdout)
    assert (again["spans"], again["new_spans"]) == (2, 0)
    for wanted in (("--session", "a/b?c&d"), ("--trace", "abc")):
        assert f"has no {wanted[0][2:]}" in project.agentlog("pull", url, *wanted, exits=2).stderr


def test_a_trace_that_is_pulled_by_its_link_gives_the_cause_that_the_local_record_gives(
    project, collector, jaeger, new_jaeger, phoenix
):
    """With the default settings, so no message is on a span."""
    run = record(project, collector, phoenix, "billing")
    root, trace = run.session.info.id, run.steps[-1].first.trace
    page = json.loads(servers.fetch(f"{phoenix.url}/v1/sessions/{root}"))["data"]
    in_phoenix = f"{phoenix.url}/projects/{page['project_id']}"
    links = (
        f"{jaeger.url}/trace/{trace}",
        f"{new_jaeger.url}/trace/{trace}",
        f"{in_phoenix}/spans/{trace}?selected=1",
        f"{in_phoenix}/sessions/{page['id']}",
    )
    assert [one["name"] for one in why(run)["evidence"] if "came from here" in one["text"]] == ["lookup"]
    for number, link in enumerate(links):
        laptop = laptop_beside(project, str(number))
        assert "missing" not in laptop.agentlog("pull", link).stdout
        assert cause(laptop.recording) == cause(run)
        assert laptop.lines("error")[0]["locals"]["currency"]["v"] == "XTS-minor"


def test_a_trace_of_an_experiment_is_found_though_phoenix_hides_its_project(project, phoenix):
    def post(path, body, kind="application/json"):
        sent = urllib.request.Request(phoenix.url + path, body, {"Content-Type": kind})
        with urllib.request.urlopen(sent, timeout=60) as reply:
            return reply.read()

    examples = {"action": "create", "name": "refunds", "inputs": [{"order": "A-1"}]}
    dataset = json.loads(post("/v1/datasets/upload?sync=true", json.dumps(examples).encode()))["data"]
    name = json.loads(post(f"/v1/datasets/{dataset['dataset_id']}/experiments", b"{}"))["data"][
        "project_name"
    ]
    document = request(span(1, "task"))
    document["resourceSpans"][0]["resource"]["attributes"] += pairs({"openinference.project.name": name})
    post("/v1/traces", protobuf(document), "application/x-protobuf")
    phoenix.spans(name, 1)
    assert name.encode() not in servers.fetch(f"{phoenix.url}/v1/projects")
    project.agentlog("pull", phoenix.url, "--trace", TRACE)
    assert [step.name for step in project.steps] == ["task"]
