import json

import pytest

from tests.backends import servers
from tests.backends.test_phoenix import crash_the_grader
from tests.programs import LAUNCHER

pytestmark = pytest.mark.backend


def over(protocol, server):
    if protocol == "http":
        return {"OTEL_EXPORTER_OTLP_ENDPOINT": server.http_url}
    return {"OTEL_EXPORTER_OTLP_ENDPOINT": server.grpc_url, "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}


def tags(items):
    return {item["key"]: item["value"] for item in items}


def check_in_jaeger(project, jaeger, service):
    spans = llm, tool, crash = jaeger.spans(service, 3)
    assert [span["spanID"] for span in spans] == [step.first.span for step in project.steps]
    assert tags(llm["tags"])["gen_ai.request.model"] == "gpt-4o-mini"
    assert tags(llm["tags"])["gen_ai.usage.input_tokens"] == project.steps[0].answer.usage.input
    assert json.loads(tags(tool["tags"])["agentlog.args"])["score"]["v"] == 1.5
    assert json.loads(tags(crash["logs"][0]["fields"])["agentlog.locals"])["score"]["v"] == 1.5
    assert "Qz7" not in json.dumps(spans)


@pytest.mark.parametrize("protocol", ["http", "grpc"])
def test_a_crash_goes_through_the_collector_to_jaeger_phoenix_and_the_file(
    project, model, collector, phoenix, protocol
):
    service = f"collected-{protocol}"
    crash_the_grader(project, model, OTEL_SERVICE_NAME=service, **over(protocol, collector))
    check_in_jaeger(project, collector.jaeger, service)
    assert [span["span_kind"] for span in phoenix.spans(service, 3)][:2] == ["LLM", "TOOL"]
    assert servers.eventually(lambda: {step.first.span for step in project.steps} <= collector.span_ids())


@pytest.mark.parametrize("protocol", ["http", "grpc"])
def test_a_crash_goes_straight_to_jaeger(project, model, jaeger, protocol):
    crash_the_grader(project, model, OTEL_SERVICE_NAME=f"direct-{protocol}", **over(protocol, jaeger))
    check_in_jaeger(project, jaeger, f"direct-{protocol}")


def test_no_accepted_span_is_lost_when_a_backend_stops_and_the_collector_is_killed(project, phoenix):
    project.write(
        "app.py",
        """
        import agentlog
        step = agentlog.tool(abs)
        step(0)
        input()
        for n in range(1, 200):
            step(n)
        """,
    )
    jaeger = servers.Jaeger(project.folder)
    collector = servers.Collector(project.folder, jaeger, phoenix.url)
    variables = {"OTEL_SERVICE_NAME": "outage", "OTEL_BSP_SCHEDULE_DELAY": "50", **over("http", collector)}
    with collector.running(), project.start(LAUNCHER, "python", "app.py", **variables) as program:
        with jaeger.running():
            (first,) = jaeger.spans("outage", 1)
        # No complaint means that the Collector acknowledged every span. Leaving the block kills it.
        assert program.communicate("\n") == ("", "")
    sent = {step.first.span for step in project.steps}
    assert len(sent) == 200
    with jaeger.running(), collector.running():
        # This Jaeger keeps spans in memory, so it has forgotten the one from before it stopped.
        assert {first["spanID"], *(span["spanID"] for span in jaeger.spans("outage", 199))} == sent
        assert {span["context"]["span_id"] for span in phoenix.spans("outage", 200)} == sent
