import json
import re

import pytest

from agentlog import otel_variables, settings
from agentlog.env_flags import parse_switch
from agentlog.journal import store
from tests.programs import LAUNCHER

WAYS = {
    "opentelemetry-instrument": (LAUNCHER, "python"),
    "agentlog run": ("agentlog", "run", "--", "python"),
    "enable": ("python",),
}
each_way = pytest.mark.parametrize("command", WAYS.values(), ids=WAYS)

SIZES = {
    "50": 50, "50MB": 50, " '50 mb' ": 50, "50M": 50, "1.5 GB": 1500, "2g": 2000, "1,024": 1024,
    "1_000": 1000, "512 MiB": 536.870912, "2000kB": 2, "50 # small disk": 50, "": 1024,
}  # fmt: skip


@pytest.mark.parametrize(("typed", "megabytes"), SIZES.items())
def test_a_cap_is_read_as_people_type_it(typed, megabytes):
    found = settings.read({"AGENTLOG_MAX_MB": typed})
    assert (found.max_bytes, found.problems) == (round(megabytes * 1e6), ())


@pytest.mark.parametrize("typed", ["0", "-1", "0.5", "50kb", "1,5", "1.024", "nan", "inf", "big", "9" * 5000])
def test_an_unusable_cap_is_no_cap(typed):
    found = settings.read({"AGENTLOG_MAX_MB": typed})
    assert (found.max_bytes, len(found.problems)) == (settings.NO_CAP_BYTES, 1)


def test_a_run_with_an_unusable_cap_deletes_nothing(project):
    program = "import agentlog\nfor n in range(30): agentlog.tool(str)(f'{n} ' * 20_000)"
    project.launch(program)
    before = project.stored_bytes()
    assert len(before) > 2_000_000
    project.launch(program, AGENTLOG_MAX_MB="0")
    assert len(store.launches(project.store)) == 2
    assert len(project.stored_bytes()) > 1.9 * len(before)


@pytest.mark.parametrize(
    "typed",
    [
        "ssn,iban",
        "ssn iban",
        "ssn;iban",
        "ssn|iban",
        "ssn:iban",
        "ssn\niban",
        '["ssn", "iban"]',
        "'ssn' 'iban'",
    ],
)
def test_a_list_is_read_as_people_type_it(typed):
    assert settings.read({"AGENTLOG_REDACT": typed}).redact[:2] == ("ssn", "iban")


def test_spaces_may_also_stand_inside_a_name_or_a_pattern():
    found = settings.read({"AGENTLOG_REDACT": "home address", "AGENTLOG_TOOLS": "a: f() b:[gh]; c:*"})
    assert "home address" in found.redact
    assert found.tools == ("a:f()", "b:[gh]", "c:*")


def test_a_switch_is_read_as_people_type_it():
    assert {*map(parse_switch, ["disabled", "Disable", " 'OFF'\r", "n", "None", "false # for now"])} == {
        False
    }
    assert {*map(parse_switch, ["enabled", "Y", '"True"'])} == {True}
    assert {*map(parse_switch, ["", "ture", "2"])} == {None}


LATE = """
import agentlog, dotenv, io
agentlog.enable()
echo = agentlog.tool(lambda **given: None, name="echo")
for number, line in enumerate({lines}):
    dotenv.load_dotenv(stream=io.StringIO(line), override=True)
    echo(badge=f"badge-{{number}}-xyzzy", city=f"city-{{number}}")
print(agentlog.is_enabled())
"""


@each_way
def test_a_stricter_setting_takes_effect_when_it_appears_and_a_looser_one_does_not(project, otlp, command):
    lines = [
        "",
        f"AGENTLOG_REDACT='pager badge'\n{settings.CAPTURE_CONTENT}=false",
        f"AGENTLOG_REDACT=\n{settings.CAPTURE_CONTENT}=true",
        "AGENTLOG_VALUES=shapes",
        "AGENTLOG_VALUES=full",
        "AGENTLOG=disabled",
        "AGENTLOG=true",
    ]
    project.write("app.py", LATE.format(lines=lines))
    variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": otlp.url, settings.CAPTURE_CONTENT: "true"}
    done = project.run(*command, "app.py", **variables)
    assert (done.stdout, done.stderr) == ("False\n", "")
    for kept in (project.stored_bytes(), b"".join(otlp.bodies)):
        assert [number for number in range(7) if f"badge-{number}".encode() in kept] == [0]
    for kept, cities in ((project.stored_bytes(), [0, 1, 2]), (b"".join(otlp.bodies), [0])):
        assert [number for number in range(7) if f"city-{number}".encode() in kept] == cities
    assert ["gen_ai.tool.call.arguments" in span["attributes"] for span in otlp.spans] == [True] + [False] * 4
    assert len(project.steps) == 5
    assert "the program set AGENTLOG, so nothing was recorded from then on" in project.context


def test_a_run_that_turned_to_shapes_is_not_replayed_and_the_sdks_switch_stops_it(project):
    project.launch(LATE.format(lines=["AGENTLOG_VALUES=shapes", "OTEL_SDK_DISABLED=true"]))
    assert len(project.steps) == 1
    assert "shapes" in project.agentlog("replay", exits=2).stderr


UNUSABLE = {
    "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "abc",
    "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "-1",
    "OTEL_SPAN_EVENT_COUNT_LIMIT": "1.5",
    "OTEL_TRACES_SAMPLER_ARG": "50",
    "OTEL_BSP_MAX_QUEUE_SIZE": "0",
    "OTEL_EXPERIMENTAL_RESOURCE_DETECTORS": "os,cloudy",
    "OTEL_PYTHON_TRACER_PROVIDER": "mine",
    "OTEL_PYTHON_CONTEXT": "mine",
    "OTEL_PROPAGATORS": "tracecontext,b4",
}


@each_way
def test_an_unusable_otel_value_gets_one_line_and_steps_are_recorded_and_exported(project, otlp, command):
    # OpenTelemetry's launcher fails on the last two by itself, before any of our code runs.
    bad = dict(list(UNUSABLE.items())[: -2 if command[0] == LAUNCHER else None])
    project.write(
        "app.py",
        f"""
        import agentlog, json, os
        agentlog.enable()
        agentlog.tool(abs)(-1)
        print(json.dumps({{name: os.environ[name] for name in {list(bad)}}}))
        """,
    )
    others = {"OTEL_TRACES_SAMPLER": "traceidratio", "OTEL_RESOURCE_ATTRIBUTES": "team"}
    done = project.run(*command, "app.py", OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, **others, **bad)
    assert json.loads(done.stdout) == bad, done.stderr
    named = [re.match(r"agentlog: (\w+)", line)[1] for line in done.stderr.splitlines()]
    assert sorted(named) == sorted([*bad, "OpenTelemetry"])
    assert [step.name for step in project.steps] == ["abs"]
    assert [span["name"] for span in otlp.spans] == ["execute_tool abs"]


def test_usable_otel_values_are_left_alone():
    usable = {
        "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": " 64 ",
        "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": "",
        "OTEL_TRACES_SAMPLER": "jaeger_remote",
        "OTEL_TRACES_SAMPLER_ARG": "endpoint=http://localhost:14250",
        "OTEL_PROPAGATORS": "tracecontext, baggage",
        "OTEL_PYTHON_CONTEXT": "contextvars_context",
    }
    assert otel_variables.unusable(usable) == {}
