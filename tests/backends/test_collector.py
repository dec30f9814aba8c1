import json

import pytest

from tests.backends import servers
from tests.backends.test_phoenix import crash_the_grader
from tests.capture.test_metrics import CALLS
from tests.programs import LAUNCHER
from tests.trace_import.runs import CONTENT, laptop_beside

pytestmark = pytest.mark.backend


def over(protocol, server):
    if protocol == "http":
        return {"OTEL_EXPORTER_OTLP_ENDPOINT": server.http_url}
    return {"OTEL_EXPORTER_OTLP_ENDPOINT": server.grpc_url, "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}


def tags(items):
    return {item["key"]: item["value"] for item in items}


def check_in_jaeger(project, jaeger, service):
    spans = run, llm, tool, crash = jaeger.spans(service, 4)
    assert {span["traceID"] for span in spans} == {run["traceID"]}
    assert [span["spanID"] for span in spans[1:]] == [step.first.span for step in project.steps]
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
    assert [span["span_kind"] for span in phoenix.spans(service, 4)][:3] == ["CHAIN", "LLM", "TOOL"]
    assert servers.eventually(lambda: {step.first.span for step in project.steps} <= collector.span_ids())
    metrics = collector.file.with_name("metrics.jsonl")
    (line,) = servers.eventually(
        lambda: [each for each in metrics.read_text().splitlines() if service in each]
    )
    assert "gen_ai.client.token.usage" in line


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
    sent = {step.first.span for step in project.steps} | {first["references"][0]["spanID"]}
    assert len(sent) == 201
    with jaeger.running(), collector.running():
        # This Jaeger keeps spans in memory, so it has forgotten the one from before it stopped.
        assert {first["spanID"], *(span["spanID"] for span in jaeger.spans("outage", 200))} == sent
        assert {span["context"]["span_id"] for span in phoenix.spans("outage", 201)} == sent


@pytest.mark.parametrize("protocol", ["http", "grpc"])
def test_each_span_arrives_once_when_the_collector_restarts(project, jaeger, phoenix, protocol):
    source = """
        import agentlog
        for part in range(3):
            for n in range(20):
                agentlog.tool(abs)(n)
            print(flush=True)
            input()
        """
    project.write("app.py", source)
    collector = servers.Collector(project.folder, jaeger, phoenix.url)
    variables = {"OTEL_BSP_SCHEDULE_DELAY": "50", **over(protocol, collector)}

    def go_on_once_there_are(count):
        program.stdout.readline()
        servers.eventually(lambda: len(collector.span_ids()) >= count)
        print(file=program.stdin, flush=True)

    with project.start(LAUNCHER, "python", "app.py", **variables) as program:
        with collector.running():
            go_on_once_there_are(20)
        go_on_once_there_are(20)
        with collector.running():
            go_on_once_there_are(60)
            program.communicate()
            servers.eventually(lambda: len(collector.span_ids()) == 61)
    assert collector.file.read_text().count('"spanId"') == 61


def test_a_prompt_of_4_mb_passes_through_the_collector(project, model, collector):
    model.script("a", "b")
    source = CALLS.replace('"Hi"', '"lorem ipsum " * 350_000')
    project.launch(
        source, OTEL_SERVICE_NAME="large", **over("http", collector), **model.environment, **CONTENT
    )
    (message,) = json.loads(tags(collector.jaeger.spans("large", 3)[1]["tags"])["gen_ai.input.messages"])
    assert len(message["parts"][0]["content"]) > 2_000_000


def test_the_demo_is_one_tree_with_its_crash_and_comes_back_with_the_same_cause(project, collector, phoenix):
    project.agentlog("demo", OTEL_SERVICE_NAME="demo", **over("http", collector))
    count, jaeger = len(project.steps) + 1, collector.jaeger
    root, *steps = jaeger.spans("demo", count)
    assert (root["operationName"], root["references"]) == ("run app.py", [])
    assert {span["references"][0]["spanID"] for span in steps} == {root["spanID"]}
    assert steps[-1]["operationName"] == "uncaught ValueError"
    parents = [span["parent_id"] for span in phoenix.spans("demo", count)]
    assert parents == [None] + [root["spanID"]] * len(steps)

    def cause(where):
        (error,) = where.lines("error")
        return error["origin"], where.agentlog("why").stdout.splitlines()[1:]

    for name, url in {"jaeger": jaeger.url, "phoenix": phoenix.url}.items():
        laptop = laptop_beside(project, name)
        laptop.agentlog("pull", url, "--trace", root["traceID"])
        assert cause(laptop) == cause(project)
