"""`diff`, `validate`, `search`, `stats` and `export` on two runs of one agent, through the real SDK."""

import base64
import io
import json

import pandas
import pytest
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.model_server import ModelServer, call
from tests.otlp_receiver import Receiver, receiving
from tests.programs import Project

AGENT = """
import json, os, agentlog, openai

@agentlog.tool
def lookup(id):
    return {"plan": os.environ["PLAN"], "seats": 3}

@agentlog.trace
def answer(question):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}]
    while True:
        reply = openai.chat.completions.create(model="gpt-4o-mini", messages=messages, temperature=0)
        messages.append(said := reply.choices[0].message)
        if not said.tool_calls:
            break
        result = lookup(**json.loads(said.tool_calls[0].function.arguments))
        messages.append(dict(role="tool", tool_call_id=said.tool_calls[0].id, content=json.dumps(result)))
    agentlog.log("chose\\x1b[2J", stage="decision", confidence=len(said.content) / 10, name="x", big=2**70)
    return {"gold": 1}[said.content]

answer("Which plan?")
"""


@pytest.fixture(scope="module")
def live():
    with receiving() as receiver:
        yield receiver


@pytest.fixture(scope="module")
def runs(tmp_path_factory, live):
    project = Project(tmp_path_factory.mktemp("runs"))
    with ModelServer(call("lookup", id="C-1"), "gold", call("lookup", id="C-1"), "platinum") as model:
        project.launch(AGENT, PLAN="gold", **model.environment)
        sending = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": live.url,
            "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true",
        }
        project.launch(AGENT, exits=1, PLAN="platinum", **model.environment, **sending)
    return project


def test_diff_finds_the_tool_result_where_the_runs_part(runs):
    found = json.loads(runs.agentlog("diff", "latest~1", "latest", "--expect", "GOLD", "--json").stdout)
    assert found["first_divergence"]["differences"] == [
        {"field": "result.plan", "a": "gold", "b": "platinum"}
    ]
    assert [(each["role"], each["index"], each["b"]) for each in found["messages_diff"]] == [
        ("tool", 3, '{"plan": "platinum", "seats": 3}')
    ]
    assert found["assertion_result"] == {
        "expected_output": "GOLD",
        "passed_in_a": True,
        "passed_in_b": False,
        "verdict": "regressed",
    }
    for name in ("latency_ms", "total_tokens", "cost_usd"):
        assert found["metrics_delta"][name].keys() == {"a", "b", "pct_change"}
        assert found["metrics_delta"][name]["a"] > 0


def test_diff_reads_as_plain_text(runs):
    text = runs.agentlog("diff", "latest~1", "latest").stdout
    assert (
        'First divergence:\n  tool lookup (A step 3, B step 3)\n    result.plan: "gold" → "platinum"' in text
    )
    assert "state.confidence: 0.4 → 0.8" in text
    assert "\x1b" not in text


def test_validate_exits_0_only_when_safe(runs):
    text = runs.agentlog("validate", "latest~1", "latest", exits=1).stdout
    assert text.startswith("UNSAFE")
    assert "new failure: KeyError: 'platinum'" in text
    found = json.loads(runs.agentlog("validate", "latest", "latest~1", "--json").stdout)
    assert (found["decision"], len(found["failures"]["fixed"])) == ("SAFE", 1)


def test_search_and_stats_read_every_session(runs):
    _, hit = runs.agentlog("search", "stage=decision", "confidence<0.5").stdout.splitlines()
    assert "confidence=0.4" in hit
    assert runs.agentlog("search", "confidence<0.5", "--session", "latest", "--json").stdout == ""
    (row,) = map(json.loads, runs.agentlog("stats", "--by", "model", "--json").stdout.splitlines())
    assert (row["group"], row["count"], row["runs"], row["failed_runs"]) == (
        {"model": "gpt-4o-mini"},
        4,
        2,
        1,
    )
    assert row["cost_usd"] > 0
    assert "  platinum       1  █" in runs.agentlog("stats", "tool=lookup", "--of", "result.plan").stdout


@pytest.mark.parametrize(
    ("words", "hint"),
    [(("validate", "latst", "gone"), '"latest"'), (("stats", "--by", "stge"), '"stage"')],
)
def test_an_unknown_name_gets_one_line_and_no_result(runs, words, hint):
    done = runs.agentlog(*words, exits=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert f"did you mean {hint}" in done.stderr


def test_an_export_loads_into_pandas(runs):
    table = pandas.read_json(io.StringIO(runs.agentlog("export").stdout), lines=True)
    assert list(table.tag) == ["span", "llm", "tool", "llm", "log", "error"]
    assert list(table.loc[2, ["tool", "args.id", "result.seats"]]) == ["lookup", "C-1", 3]
    assert list(table.loc[4, ["stage", "confidence", "args.name"]]) == ["decision", 0.8, "x"]
    assert table.cost_usd.sum() > 0
    assert table.timestamp.dt.year.min() >= 2025


def test_an_otlp_export_has_what_the_live_spans_had(runs, live):
    document = json.loads(runs.agentlog("export", "--format", "otlp-json").stdout)
    for span in document["resourceSpans"][0]["scopeSpans"][0]["spans"]:
        # OTLP JSON has ids in hex, where protobuf's own JSON has base64.
        for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
            span[key] = base64.urlsafe_b64encode(bytes.fromhex(span[key])).decode()
    with Receiver() as loaded:
        loaded.bodies = [ParseDict(document, ExportTraceServiceRequest()).SerializeToString()]
    exported = {span["id"]: span for span in loaded.spans}
    assert len(exported) == len(live.spans) == 6
    for sent in live.spans:
        ours = exported[sent["id"]]
        del sent["attributes"]["agentlog.journal"]
        assert {key: ours["attributes"].get(key) for key in sent["attributes"]} == sent["attributes"]
        for key in ("name", "trace", "events", "status"):
            assert ours[key] == sent[key]
        if sent["attributes"]["agentlog.tag"] != "error":
            assert ours["parent"] == sent["parent"]
