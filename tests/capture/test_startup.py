import contextlib
import json
import os
import select
import socket

import pytest

from agentlog.capture import otel_private
from agentlog.capture.export import otlp
from tests.programs import LAUNCHER

CRASH = """
import agentlog
{before}

@agentlog.tool
def check(score):
    return True

def normalize(score):
    raise ValueError(f"score {{score}} is outside [0, 1]")

check(1.5)
normalize(1.5)
"""

OWN_PROVIDER = """
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import {processor}
from agentlog_exporters import ContextSpanExporter
from agentlog_instrumentors.tools import ToolsInstrumentor
provider = TracerProvider()
provider.add_span_processor(agentlog.ExceptionSpanProcessor())
provider.add_span_processor({processor}(ContextSpanExporter()))
ToolsInstrumentor().instrument(tracer_provider=provider)
"""

WAYS = {
    "launcher": ((LAUNCHER, "python"), "", {}),
    "launcher and variable": ((LAUNCHER, "python"), "agentlog.enable()", {"AGENTLOG": "true"}),
    "launcher naming the exporter": ((LAUNCHER, "python"), "", {"OTEL_TRACES_EXPORTER": "agentlog"}),
    "run": (("agentlog", "run", "--", "python"), "", {}),
    "run and launcher": (("agentlog", "run", "--", LAUNCHER, "python"), "", {"AGENTLOG": "1"}),
    "variable": (("python",), "", {"AGENTLOG": " On"}),
    "enable": (("python",), "agentlog.enable(); agentlog.install()", {}),
    "off and on again": (("python",), "agentlog.enable(); agentlog.disable(); agentlog.enable()", {}),
    "own provider": (("python",), OWN_PROVIDER.format(processor="SimpleSpanProcessor"), {}),
    "own batching provider": (("python",), OWN_PROVIDER.format(processor="BatchSpanProcessor"), {}),
    "own provider and launcher": (
        (LAUNCHER, "python"),
        OWN_PROVIDER.format(processor="BatchSpanProcessor"),
        {},
    ),
}

LATER_PROVIDER = """
import json, random
import agentlog
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

tracer = trace.get_tracer("program")
step = agentlog.tool(lambda: random.random(), name="draw")
with tracer.start_as_current_span("early"):
    step()
exporter, provider = InMemorySpanExporter(), TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(exporter))
trace.set_tracer_provider(provider)
with tracer.start_as_current_span("late"):
    random.seed(1)
    number = step()
names = [span.name for span in exporter.get_finished_spans()]
print(json.dumps([trace.get_tracer_provider() is provider, names, number == random.Random(1).random()]))
"""


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_turning_it_on_records_the_crash_once(project, way):
    command, before, variables = WAYS[way]
    project.write("app.py", CRASH.format(before=before))
    done = project.run(*command, "app.py", **variables)
    assert done.returncode == 1
    assert "ValueError: score 1.5 is outside" in done.stderr
    assert len(list((project.store / "sessions").iterdir())) == 1
    assert [(step.number, step.tag, step.name) for step in project.steps] == [
        (1, "tool", "check"),
        (2, "error", "ValueError"),
    ]
    assert list(project.recording.sessions) == [project.recording.session.info.id]
    assert project.lines("error")[0]["locals"]["score"] == {"t": "float", "v": 1.5}


def test_imported_but_off_it_loads_and_writes_nothing(project):
    project.write(
        "app.py",
        """
        import os, sys
        import agentlog

        before = dict(os.environ), sys.excepthook
        with agentlog.session("a", "b"), agentlog.tool_call("t", {}) as call, agentlog.llm_call("m", "p"):
            call["result"] = agentlog.trace(abs)(-1)
        agentlog.end_session()
        agentlog.disable()
        assert (agentlog.is_enabled(), agentlog.get_debug_context(), call) == (False, "", {"result": 1})
        assert before == (dict(os.environ), sys.excepthook)
        print([name for name in sys.modules if name.startswith(("opentelemetry", "msgspec", "wrapt"))])
        """,
    )
    done = project.run("python", "app.py")
    assert (done.stdout, done.stderr) == ("[]\n", "")
    assert not project.store.exists()


@pytest.mark.parametrize(
    "variables", [{"AGENTLOG": "FALSE"}, {"AGENTLOG": "0"}, {"OTEL_SDK_DISABLED": "true"}]
)
def test_the_environment_turns_it_off_under_the_launcher_too(project, variables):
    done = project.launch(CRASH.format(before="agentlog.enable()"), exits=1, **variables)
    assert "agentlog:" not in done.stderr
    assert not project.store.exists()


def test_nothing_is_recorded_while_disabled(project):
    project.launch(
        """
        import agentlog
        from opentelemetry import trace
        step = agentlog.tool(abs)
        step(1)
        agentlog.disable(); agentlog.disable()
        with trace.get_tracer("program").start_as_current_span("unseen"):
            step(2)
        agentlog.enable()
        step(3)
        """
    )
    assert [step.result.data for step in project.steps] == [1, 3]


def test_a_provider_set_later_is_the_programs_and_gets_our_spans(project):
    done = project.launch(LATER_PROVIDER)
    assert json.loads(done.stdout) == [True, ["execute_tool draw", "late"], True]
    assert done.stderr == ""
    assert [(step.name, step.parent and step.parent.name) for step in project.steps] == [
        ("early", None),
        ("draw", "early"),
        ("late", None),
        ("draw", "late"),
    ]


def test_another_vendors_provider_stays_and_steps_are_still_recorded(project):
    before = """
from opentelemetry import trace
theirs = trace.NoOpTracerProvider()
trace.set_tracer_provider(theirs)
agentlog.enable()
assert trace.get_tracer_provider() is theirs
"""
    project.write("app.py", CRASH.format(before=before))
    assert "outside [0, 1]" in project.run("python", "app.py").stderr
    assert [step.name for step in project.steps] == ["check", "ValueError"]


def test_an_endpoint_alone_exports_the_spans_with_session_and_locals(project, otlp):
    project.launch(
        CRASH.format(before=""), exits=1, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, OTEL_SERVICE_NAME="grader"
    )
    tool, crash = otlp.spans
    assert tool["resource"]["openinference.project.name"] == "grader"
    assert tool["attributes"]["gen_ai.tool.name"] == "check"
    assert {span["attributes"]["session.id"] for span in otlp.spans} == {project.recording.session.info.id}
    assert json.loads(crash["events"][0]["agentlog.locals"]) == {"score": {"t": "float", "v": 1.5}}


def test_sampling_and_span_limits_govern_export_but_not_the_journal(project, otlp):
    project.launch(
        CRASH.format(
            before="from opentelemetry import trace; trace.get_tracer('p').start_span('theirs').end()"
        ),
        exits=1,
        OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url,
        OTEL_TRACES_SAMPLER="always_off",
        OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT="4",
    )
    assert otlp.spans == []
    assert [step.name for step in project.steps] == ["theirs", "check", "ValueError"]
    assert project.lines("error")[0]["err_msg"] == "score 1.5 is outside [0, 1]"


@pytest.mark.distro
@pytest.mark.parametrize("exporters", ["otlp", "otlp,agentlog"])
def test_beside_the_distro_each_span_is_exported_and_journalled_once(project, otlp, exporters):
    project.launch(
        CRASH.format(before="import opentelemetry.distro"),
        exits=1,
        OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url,
        OTEL_EXPORTER_OTLP_PROTOCOL="http/protobuf",
        OTEL_TRACES_EXPORTER=exporters,
    )
    assert [span["name"] for span in otlp.spans] == ["execute_tool check", "uncaught ValueError"]
    assert "telemetry.auto.version" in otlp.spans[0]["resource"]
    assert [step.name for step in project.steps] == ["check", "ValueError"]


@pytest.mark.distro
def test_under_agentlog_run_a_distro_sends_nothing_to_its_default_port(project):
    child = "import subprocess; subprocess.run(['python', '-c', '1 / 0'], capture_output=True)"
    project.write("app.py", CRASH.format(before=child))
    with contextlib.ExitStack() as stack:
        addresses = {each[4][:2]: each[0] for each in socket.getaddrinfo("localhost", 4317)}
        held = [stack.enter_context(socket.create_server(at, family=kind)) for at, kind in addresses.items()]
        project.agentlog("run", "--", "python", "app.py", exits=1)
        assert select.select(held, [], [], 0)[0] == []
    assert [step.name for step in project.steps] == ["ZeroDivisionError", "check", "ValueError"]


@pytest.mark.distro
def test_doctor_says_that_a_distro_exports_unasked_only_under_its_own_launcher(project):
    said = project.agentlog("doctor", "--json", OTEL_PYTHON_DISABLED_INSTRUMENTATIONS="*").stdout
    assert "none under agentlog run; under opentelemetry-instrument, opentelemetry.distro sends" in said


@pytest.mark.distro
def test_under_agentlog_run_a_distro_sends_to_the_endpoint_that_is_named(project, otlp):
    project.write("app.py", CRASH.format(before=""))
    named = {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{otlp.url}/v1/traces"}
    project.agentlog("run", "python", "app.py", exits=1, OTEL_EXPORTER_OTLP_PROTOCOL="http/protobuf", **named)
    assert ["telemetry.auto.version" in span["resource"] for span in otlp.spans] == [True, True]


@pytest.mark.parametrize("way", ["launcher", "enable"])
def test_export_goes_on_when_the_store_is_closed_to_us(project, otlp, way):
    command, before, _ = WAYS[way]
    project.write("app.py", CRASH.format(before=before))
    project.store.mkdir(mode=0)
    as_any_user = () if os.getuid() else ("setpriv", "--bounding-set=-dac_override,-dac_read_search")
    done = project.run(*as_any_user, *command, "app.py", OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url)
    project.store.chmod(0o700)
    assert f"agentlog: cannot write to {project.store}: Permission denied" in done.stderr
    assert done.stderr.count("Traceback") == 1
    assert [span["name"] for span in otlp.spans] == ["execute_tool check", "uncaught ValueError"]


@pytest.mark.parametrize(
    ("variables", "line"),
    [
        ({"AGENTLOG_MAX_TOKENS": "lots"}, "AGENTLOG_MAX_TOKENS='lots' is not a whole number; using 4000"),
        (
            {"AGENTLOG_MAX_MB": "0"},
            "AGENTLOG_MAX_MB='0' is not a size from 1 MB up; deleting nothing",
        ),
        ({"AGENTLOG": "ture"}, "AGENTLOG='ture' is neither true nor false; ignoring it"),
        ({"AGENTLOG_VALUES": "shape"}, "AGENTLOG_VALUES='shape' is neither full nor shapes; using shapes"),
        ({"AGENTLOG_TOOLS": "app:nothing_*"}, "AGENTLOG_TOOLS pattern 'app:nothing_*' matched no function"),
        (
            {"AGENTLOG_TOOLS": "app.f"},
            "AGENTLOG_TOOLS pattern 'app.f' is not of the form module:function; ignoring it",
        ),
        (
            {"OTEL_TRACES_EXPORTER": "otpl"},
            "no trace exporter named 'otpl' is installed; check the OTEL_* variables",
        ),
    ],
)
def test_a_bad_setting_gets_one_line_and_the_program_runs(project, variables, line):
    done = project.launch("print('ran')", **variables)
    assert (done.stdout, done.stderr) == ("ran\n", f"agentlog: {line}\n")
    assert next(iter(variables.values())) in project.context


@pytest.mark.parametrize(
    ("environ", "names"),
    [
        ({}, []),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "http://localhost:6006"}, ["otlp_proto_http"]),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "localhost:4317"}, ["otlp_proto_grpc"]),
        (
            {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://h:1", "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"},
            ["otlp_proto_grpc"],
        ),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "http://h:1", "OTEL_TRACES_EXPORTER": "none"}, []),
        ({"OTEL_TRACES_EXPORTER": "agentlog, console"}, ["console"]),
    ],
)
def test_exporters_follow_the_standard_variables(environ, names):
    assert otlp.exporter_names(environ) == names


def test_the_private_names_that_we_use_have_not_moved():
    assert otel_private.missing() == []


def test_a_clean_run_replaces_the_last_runs_crash_as_soon_as_it_opens(project):
    project.launch("1 / 0", exits=1)
    done = project.launch("print(open('.agentlog/context.md').read())")
    assert "ZeroDivisionError" not in done.stdout
    assert project.recording.session.info.id in done.stdout
