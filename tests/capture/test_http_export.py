import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from agentlog.capture import span_limits
from tests.capture.test_traces import OWN_PROVIDER

pytestmark = pytest.mark.slow

CONTENT = {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true"}
ONE_STEP = "import agentlog; agentlog.tool(abs)(1)"


def partly(**success):
    body = ExportTraceServiceResponse(partial_success=success).SerializeToString()
    return 200, {"Content-Type": "application/x-protobuf"}, body


@pytest.mark.parametrize(
    ("answers", "arrived", "said"),
    [
        ([(503, {}, b""), (502, {}, b""), (429, {"Retry-After": 1}, b"")], 1, ""),
        ([(401, {}, b"")], 0, "spans are not reaching {}: HTTP 401 Unauthorized"),
        ([partly(rejected_spans=1, error_message="old")], 1, "spans are not reaching {}: it rejected 1: old"),
        ([partly(error_message="near quota")], 1, "{} accepted the spans, and warns: near quota"),
    ],
)
def test_each_answer_is_taken_as_the_specification_says(project, otlp, answers, arrived, said):
    otlp.answers["/v1/traces"] += answers
    done = project.launch(ONE_STEP, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, OTEL_BSP_SCHEDULE_DELAY=60_000)
    assert (len(otlp.spans), done.stderr) == (arrived, said and f"agentlog: {said.format(otlp.url)}\n")


def test_settings_that_cannot_be_used_cost_a_line_each(project, otlp):
    wrong = {"TIMEOUT": "10s", "TRACES_TIMEOUT": "0", "COMPRESSION": "zstd", "ENDPOINT": otlp.url}
    done = project.launch(ONE_STEP, **{f"OTEL_EXPORTER_OTLP_{name}": text for name, text in wrong.items()})
    assert [line.endswith("; ignoring it") for line in done.stderr.splitlines()] == [True] * 3
    assert len(otlp.spans) == 1


def test_a_span_is_made_to_fit_and_a_batch_is_split_until_it_does(project, otlp):
    otlp.max_bytes = 2_600_000
    program = """
        import agentlog
        for words in (220_000, 80_000, 80_000, 80_000):
            with agentlog.llm_call("m", [{"role": "user", "content": "lorem ipsüm " * (words // 20)}] * 20):
                pass
        agentlog.tool("join")(lambda a, b, c: c)(*(f"{n} lorem ipsum " * 55_000 for n in range(3)))
        """
    done = project.launch(
        program, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, OTEL_BSP_SCHEDULE_DELAY=60_000, **CONTENT
    )
    assert done.stderr == ""
    assert [span["attributes"].get("agentlog.shortened") for span in otlp.spans] == [
        True,
        None,
        None,
        None,
        True,
    ]
    assert len(json.loads(otlp.spans[0]["attributes"]["gen_ai.input.messages"])) == 20


@pytest.mark.parametrize("before", ["", OWN_PROVIDER], ids=["private", "own"])
def test_under_a_length_limit_json_stays_json_and_nothing_warns(project, otlp, before):
    program = """
import agentlog
turns = [{"role": "user", "content": f"turn {n} " + "word " * 99} for n in range(60)]
with agentlog.llm_call("m", turns) as call:
    call["response"] = "word " * 999
@agentlog.tool
def check(**given):
    a = b = c = d = e = f = g = h = i = j = k = list(given.values())
    raise ValueError("word " * 999)
check(**{f"name{n}": "word " * 99 for n in range(30)})
"""
    limit = {"OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT": 1024}
    done = project.launch(before + program, exits=1, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, **limit, **CONTENT)
    assert "truncating" not in done.stderr
    holders = [each for span in otlp.every_span for each in (span["attributes"], *span["events"])]
    texts = {key: text for each in holders for key, text in each.items() if type(text) is str}
    assert max(map(len, texts.values())) <= 1024
    for key in ("gen_ai.output.messages", "gen_ai.tool.call.arguments", "agentlog.args", "agentlog.locals"):
        assert json.loads(texts[key])
    assert json.loads(texts["gen_ai.input.messages"])[-1]["parts"][0]["content"].startswith("turn 59 ")


JSON = st.recursive(
    st.none() | st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)
)


@given(st.lists(JSON) | st.dictionaries(st.text(), JSON), st.integers(2, 300))
def test_shortened_json_is_json_within_the_limit(data, limit):
    text = span_limits.fitted({"key": json.dumps(data)}, limit)["key"]
    assert len(text) <= limit
    assert type(json.loads(text)) is type(data)
