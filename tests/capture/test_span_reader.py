import json

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture.spans import span_reader
from agentlog.journal.records import End
from agentlog.wire.formats import read_reply, read_request

SECRET = "sk-ant-" + "api03-" + "Zq7xW2mK9pL4vB8nR3tY6cH1jD5fG0sA" * 2
SAID = f"Hello {SECRET}"


def parts(role, text):
    return [{"role": role, "parts": [{"type": "text", "content": text}]}]


MODEL_SPANS = {
    "current": (
        {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "m",
            "gen_ai.input.messages": json.dumps(parts("user", "Hi")),
            "gen_ai.output.messages": parts("assistant", SAID),
            "gen_ai.usage.input_tokens": "12",
            "gen_ai.usage.output_tokens": 5.0,
        },
        [],
    ),
    "flattened": (
        {
            "llm.request.type": "chat",
            "gen_ai.request.model": "m",
            "gen_ai.prompt.0.role": "user",
            "gen_ai.prompt.0.content": "Hi",
            "gen_ai.completion.0.role": "assistant",
            "gen_ai.completion.0.content": SAID,
            "gen_ai.usage.prompt_tokens": 12,
            "gen_ai.usage.completion_tokens": 5,
        },
        [],
    ),
    "events": (
        {"gen_ai.request.model": "m", "gen_ai.usage.input_tokens": 12, "gen_ai.usage.output_tokens": 5},
        [
            ("gen_ai.user.message", {"content": "Hi"}),
            ("gen_ai.choice", {"message": json.dumps({"content": SAID}), "finish_reason": "stop"}),
        ],
    ),
    "openinference": (
        {
            "openinference.span.kind": "LLM",
            "llm.model_name": "m",
            "llm.input_messages.0.message.role": "user",
            "llm.input_messages.0.message.contents.0.message_content.type": "text",
            "llm.input_messages.0.message.contents.0.message_content.text": "Hi",
            "llm.output_messages.0.message.role": "assistant",
            "llm.output_messages.0.message.content": SAID,
            "llm.token_count.prompt": 12,
            "llm.token_count.completion": 5,
        },
        [],
    ),
}
ARGUMENTS = json.dumps({"n": 2, "password": "hunter2"})
TOOL_SPANS = {
    "gen_ai": {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "double",
        "gen_ai.tool.call.id": "c1",
        "gen_ai.tool.call.arguments": ARGUMENTS,
        "gen_ai.tool.call.result": '{"n": 4}',
    },
    "openinference": {
        "openinference.span.kind": "TOOL",
        "tool.name": "double",
        "tool.id": "c1",
        "input.value": ARGUMENTS,
        "output.value": '{"n": 4}',
    },
}


def read(attributes, events=()):
    end = End(step=1, tag="span", name="", trace="t", span="s", at=1, ended=2, status="ok")
    return end, span_reader.read_end(end, "a span", attributes, events)


@pytest.fixture
def shapes(monkeypatch):
    monkeypatch.setenv("AGENTLOG_VALUES", "shapes")
    settings.current.cache_clear()
    yield
    settings.current.cache_clear()


@pytest.mark.parametrize("convention", MODEL_SPANS)
def test_a_model_span_gives_the_model_usage_messages_and_redacted_reply(convention):
    end, exchange = read(*MODEL_SPANS[convention])
    assert (end.tag, end.name, end.answer.usage.input, end.answer.usage.output) == ("llm", "m", 12, 5)
    prompt = read_request("gen_ai", {"messages": json.loads(bytes(exchange.request["messages"]))})
    assert [(message.role, message.text) for message in prompt.messages] == [("user", "Hi")]
    assert read_reply("gen_ai", end.answer.body).text.startswith("Hello <redacted:")
    assert end.fields is None


@pytest.mark.parametrize("convention", TOOL_SPANS)
def test_a_tool_span_gives_its_redacted_arguments_result_and_call_id(convention):
    end, _ = read(TOOL_SPANS[convention])
    assert (end.tag, end.name, end.fields) == ("tool", "double", {"call_id": "c1"})
    assert (end.args["n"].data, end.args["password"].kept, end.result.data) == (2, "redacted", {"n": 4})


def test_an_agent_span_is_named_for_the_agent_and_its_usage_is_not_a_call():
    end, exchange = read(
        {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "triage", names.INPUT_TOKENS: 9}
    )
    assert (end.tag, end.name, end.answer, exchange) == ("span", "triage", None, None)


def test_shapes_mode_keeps_usage_and_no_content(shapes):
    for attributes, events in MODEL_SPANS.values():
        end, _ = read(attributes, events)
        assert end.answer.usage.input == 12
        assert "Hello" not in f"{end} {bytes(end.answer.body)}"
    assert read(TOOL_SPANS["gen_ai"])[0].args["n"].d == {"t": "int"}


def test_our_own_exported_spans_read_back_as_the_steps_they_were(project, otlp):
    project.launch(
        """
        import agentlog

        @agentlog.tool
        def double(n):
            print("doubling")
            return n * 2

        @agentlog.trace
        def plan(goal):
            with agentlog.llm_call("m", goal) as call:
                call.update(response="Double it.", tokens_in=12, tokens_out=5)
            return double(2)

        plan("grow")
        """,
        OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url,
    )

    def outline(end, args):
        said = end.answer and (end.answer.usage, end.answer.out)
        return end.tag, end.name, {k: v.d for k, v in (args or {}).items()}, end.result, end.stdout, said

    spans = sorted(otlp.spans, key=lambda span: span["attributes"][names.STEP])
    ends = [read(span["attributes"])[0] for span in spans]
    assert [outline(end, end.args) for end in ends] == [
        outline(step.end, step.args) for step in project.steps
    ]


KEYS = sorted(
    {key for attributes, _ in MODEL_SPANS.values() for key in attributes}
    | {key for attributes in TOOL_SPANS.values() for key in attributes}
    | {names.ARGS, names.RESULT, names.STATUS, names.FINISH_REASONS, *names.PARAMETERS, "gen_ai.prompt.0"}
)
ODD = [
    None,
    True,
    -1,
    float("nan"),
    "",
    "[",
    '[{"role": 1, "tool_calls": 2}]',
    '{"v": []}',
    "\ud800",
    (1,),
    b"x",
]


@examples(max_examples=200)
@given(
    st.sampled_from(["chat", "tool", "agent"]), st.dictionaries(st.sampled_from(KEYS), st.sampled_from(ODD))
)
def test_attributes_of_any_type_still_give_a_step(kind, attributes):
    end, _ = read(attributes | {names.OPERATION: kind})
    assert end.tag == {"chat": "llm", "tool": "tool", "agent": "span"}[kind]
