"""The GenAI conventions' metrics."""

import json

import pytest

from tests.otlp_receiver import histograms

pytestmark = pytest.mark.slow

CALLS = """
import json, os, urllib.request
body = json.dumps({"model": "gpt-4o-mini", "messages": [{"role": "user", "content": "Hi"}]}).encode()
for _ in range(2):
    url, headers = os.environ["OPENAI_BASE_URL"] + "/chat/completions", {"content-type": "application/json"}
    urllib.request.urlopen(urllib.request.Request(url, body, headers)).read()
"""
FAILING = """
import agentlog, contextlib
with contextlib.suppress(TimeoutError), agentlog.llm_call("slow-model", "Hi"):
    raise TimeoutError
"""
DURATION, TOKENS = "gen_ai.client.operation.duration", "gen_ai.client.token.usage"


@pytest.fixture
def launch(project, model, otlp):
    model.script("a", "b")
    return lambda source, **more: project.launch(
        source, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, **model.environment, **more
    )


def test_every_call_is_measured_whatever_the_sampler_keeps(project, launch, otlp):
    launch(CALLS + FAILING, OTEL_TRACES_SAMPLER="always_off", OTEL_METRICS_EXPORTER="otlp")
    points = histograms(otlp.metrics[-1])
    assert [
        (name, of["gen_ai.request.model"], of.get("gen_ai.token.type"), of.get("error.type"), count)
        for name, of, count, _ in points
    ] == [
        (DURATION, "gpt-4o-mini", None, None, 2),
        (DURATION, "slow-model", None, "TimeoutError", 1),
        (TOKENS, "gpt-4o-mini", "input", None, 2),
        (TOKENS, "gpt-4o-mini", "output", None, 2),
    ]
    calls = project.steps[:2]
    assert points[0][3] == pytest.approx(sum(step.end.ended - step.started for step in calls) / 1e9)
    assert points[2][3] == sum(step.answer.usage.input for step in calls)
    assert points[0][1].keys() >= {"gen_ai.operation.name", "gen_ai.provider.name", "server.address"}


@pytest.mark.parametrize(("exporter", "is_sent"), [(None, True), ("none", False)])
def test_an_endpoint_is_enough_unless_metrics_are_turned_off(launch, otlp, exporter, is_sent):
    launch(CALLS, OTEL_METRICS_EXPORTER=exporter)
    assert (bool(otlp.metrics), len(otlp.spans)) == (is_sent, 2)


@pytest.mark.parametrize("exporter", [None, "otlp"])
def test_a_backend_without_metrics_is_asked_once_and_named_only_if_they_were_wanted(launch, otlp, exporter):
    otlp.answers["/v1/metrics"] += [(404, {}, b"")]
    program = CALLS + "    import time; time.sleep(0.5)"
    done = launch(program, OTEL_METRICS_EXPORTER=exporter, OTEL_METRIC_EXPORT_INTERVAL=10)
    said = f"agentlog: metrics are not reaching {otlp.url}: HTTP 404 Not Found\n"
    assert (done.stderr, len(otlp.metrics), len(otlp.spans)) == ((said, 1, 2) if exporter else ("", 0, 2))


def test_the_programs_meter_provider_gets_them_instead(launch, otlp):
    before = """
from opentelemetry import metrics
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
metrics.set_meter_provider(MeterProvider([reader := InMemoryMetricReader()]))
"""
    done = launch(before + CALLS + "print(reader.get_metrics_data().to_json())")
    (scope,) = json.loads(done.stdout)["resource_metrics"][0]["scope_metrics"]
    assert ([each["name"] for each in scope["metrics"]], otlp.metrics) == ([DURATION, TOKENS], [])
