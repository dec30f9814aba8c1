"""A run is one trace with one root, and a request, a task or a test is a trace of its own."""

from collections import defaultdict

import pytest

from agentlog.capture.provider.session_spans import MAX_STEPS_IN_A_TRACE
from tests.trace_import.runs import laptop_beside

OWN_PROVIDER = """
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
trace.set_tracer_provider(provider)
"""
STEP = """
import agentlog
def step(name):
    agentlog.tool(name)(lambda: None)()
"""


def trees(otlp):
    """Each trace as indented names, by its root's. Fails unless each has one root and no orphan."""
    spans, children = otlp.every_span, defaultdict(list)
    ids = {(span["trace"], span["id"]) for span in spans}
    assert len(ids) == len(spans)
    for span in spans:
        assert not span["parent"] or (span["trace"], span["parent"]) in ids, span["name"]
        children[span["parent"]].append(span)
    assert len(children[""]) == len({span["trace"] for span in spans})

    def lines(span):
        inner = sorted(map(lines, children[span["id"]]))
        return [span["name"].removeprefix("execute_tool "), *(f"  {line}" for each in inner for line in each)]

    return sorted(map(lines, children[""]))


def named(otlp, name):
    return next(span for span in otlp.every_span if span["name"] == name)


@pytest.mark.slow
def test_a_run_with_its_threads_processes_and_crash_is_one_trace(project, otlp):
    project.write("child.py", STEP + "import sys; step(sys.argv[1])")
    project.launch(
        STEP
        + """
import multiprocessing, os, subprocess, sys, threading
from opentelemetry import trace
step("first")
assert not trace.get_current_span().get_span_context().is_valid
trace.get_tracer("a library").start_span("library").end()
(thread := threading.Thread(target=step, args=["thread"])).start()
thread.join()
agentlog.tool("spawn")(lambda: subprocess.run([sys.executable, "child.py", "child"]))()
os.system(f"{sys.executable} child.py shell")
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.map(step, ["worker"])
with agentlog.session("planner"):
    step("plan")
raise ValueError("no plan")
""",
        exits=1,
        OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url,
    )
    assert trees(otlp) == [
        ["run app.py", "  first", "  library", "  planner", "    plan", "  shell", "  spawn", "    child",
         "  thread", "  uncaught ValueError", "  worker"]
    ]  # fmt: skip
    assert named(otlp, "run app.py")["status"] == "ValueError: no plan"
    assert {span["trace"] for span in otlp.spans} == {step.first.trace for step in project.steps}


def test_tasks_and_requests_are_linked_traces_and_come_back_as_sessions(project, otlp):
    project.launch(
        STEP
        + """
import flask
app = flask.Flask("app")
app.logger.disabled = True
app.get("/orders")(lambda: step("lookup") or 1 / 0)
app.get("/health", endpoint="health")(lambda: "ok")
step("load")
for task in ("refund", "exchange"):
    agentlog.start_session("support", task)
    with agentlog.session("researcher", "find it"):
        step("search")
agentlog.end_session()
app.test_client().get("/orders"), app.test_client().get("/health")
""",
        OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url,
    )
    assert trees(otlp) == [
        ["GET /orders", "  ZeroDivisionError in a request", "  lookup"],
        ["run app.py", "  load"],
        ["support: exchange", "  researcher: find it", "    search"],
        ["support: refund", "  researcher: find it", "    search"],
    ]
    request = named(otlp, "GET /orders")
    assert request["links"] == named(otlp, "support: refund")["links"] == [named(otlp, "run app.py")["id"]]
    assert request["status"] == "ZeroDivisionError: division by zero"

    laptop = laptop_beside(project)
    otlp.save(laptop.folder / "spans.json")
    assert "missing" not in laptop.agentlog("import", "spans.json").stdout

    def outline(recording):
        return [(s.name, s.first.parent, s.session.info.agent, s.session.info.task) for s in recording.steps]

    assert outline(laptop.recording) == outline(project.recording)


@pytest.mark.slow
def test_a_fastapi_request_is_one_trace_with_its_failure(project, otlp):
    app = """
import fastapi
from fastapi.testclient import TestClient
app = fastapi.FastAPI()
app.get("/orders")(lambda: step("lookup") or step("price") or 1 / 0)
client = TestClient(app, raise_server_exceptions=False)
client.get("/orders"), client.get("/orders")
"""
    project.launch(STEP + app, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url)
    first, second, run = trees(otlp)
    assert (first[0], second, run) == ("GET /orders", first, ["run app.py"])
    assert {line.strip() for line in first} >= {"lookup", "price", "ZeroDivisionError in a request"}


@pytest.mark.slow
def test_a_killed_run_still_gets_its_root(project, otlp):
    wait = "agentlog.capture.state.recorder.state.providers.private.force_flush()"
    project.write("app.py", f"{STEP}step('a'); {wait}; import os; os.kill(os.getpid(), 9)")
    project.agentlog("run", "python", "-X", "utf8", "app.py", exits=137, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url)
    assert trees(otlp) == [["run app.py", "  a"]]
    assert named(otlp, "run app.py")["status"] == "killed by SIGKILL"


@pytest.mark.slow
def test_each_test_is_a_trace(project, otlp):
    project.write(
        "test_it.py", STEP + "def test_a(): step('a')\ndef test_b(): step('b'); assert 0\ndef test_c(): pass"
    )
    project.run("pytest", "--agentlog", "-q", OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url)
    assert trees(otlp) == [
        ["run pytest"],
        ["test_it.py::test_a", "  a"],
        ["test_it.py::test_b", "  AssertionError failed its test", "  b"],
    ]


@pytest.mark.parametrize("ending", ["", "provider.shutdown()"])
def test_the_root_reaches_the_programs_provider_before_that_shuts_down(project, otlp, ending):
    program = f"{OWN_PROVIDER}{STEP}step('a'); step('b')\n{ending}"
    assert project.launch(program, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url).stderr == ""
    assert trees(otlp) == [["run app.py", "  a", "  b"]]


def test_a_program_with_a_root_of_its_own_gets_no_other(project, otlp):
    program = f"{OWN_PROVIDER}{STEP}with trace.get_tracer('app').start_as_current_span('main'): step('a')"
    project.launch(program, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url)
    assert trees(otlp) == [["main", "  a"]]


@pytest.mark.parametrize(("flags", "count"), [("01", 2), ("00", 0)])
def test_the_run_continues_the_trace_in_traceparent(project, otlp, flags, count):
    caller = f"00-{'a' * 32}-{'b' * 16}-{flags}"
    project.launch(STEP + "step('a')", OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, TRACEPARENT=caller)
    assert [span["trace"] for span in otlp.every_span] == ["a" * 32] * count
    assert project.steps[0].first.trace == "a" * 32
    assert not count or named(otlp, "run app.py")["parent"] == "b" * 16


@pytest.mark.slow
def test_a_long_run_goes_on_in_a_linked_trace(project, otlp):
    program = f"import agentlog\nfor n in range({MAX_STEPS_IN_A_TRACE + 3}): agentlog.log('tick')"
    project.launch(program, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, TRACEPARENT="not one")
    assert sorted(map(len, trees(otlp))) == [4, MAX_STEPS_IN_A_TRACE + 1]
    first, second = (span for span in otlp.every_span if not span["parent"])
    assert second["links"] == [first["id"]]


@pytest.mark.parametrize("before", ["", OWN_PROVIDER], ids=["private", "own"])
def test_anthropic_is_sent_a_traceparent_only_if_the_program_traces(project, model, otlp, before):
    model.script("a", "b")
    calls = """
import anthropic
messages = [{"role": "user", "content": "Hi"}]
for _ in range(2):
    anthropic.Anthropic().messages.create(model="m", max_tokens=9, messages=messages)
"""
    project.launch(before + calls, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, **model.environment)
    assert ("traceparent" in model.requests[0].headers) == bool(before)
    assert before or len(trees(otlp)) == 1
    ours = named(otlp, "chat m")
    assert ours["schema"].startswith("https://opentelemetry.io/schemas/")
    assert [each.string_value for each in ours["attributes"]["gen_ai.response.finish_reasons"].values] == [
        "stop"
    ]
