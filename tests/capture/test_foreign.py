"""Beside other instrumentations, and with only them, one call is one step."""

import json

import pytest

from tests.model_server import Call, Fail, Say, call

SECRET = "sk-ant-" + "api03-" + "Zq7xW2mK9pL4vB8nR3tY6cH1jD5fG0sA" * 2
PEERS = {
    "official": "opentelemetry.instrumentation.genai.openai",
    "openinference": "openinference.instrumentation.openai",
    "openllmetry": "opentelemetry.instrumentation.openai",
}
CAPTURE = {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "span_only"}

CALLS = f"""
import asyncio, importlib, agentlog, openai

PEERS = {PEERS!r}
ASK = dict(model="gpt-4o-mini", messages=[{{"role": "user", "content": "Hi {SECRET}"}}], temperature=0.5)
STREAM = dict(stream=True, stream_options={{"include_usage": True}})
client = openai.OpenAI(max_retries=0)

def peer(name):
    return importlib.import_module(PEERS[name]).OpenAIInstrumentor()

async def streamed():
    async with openai.AsyncOpenAI() as client:
        async for _ in await client.chat.completions.create(**ASK, **STREAM):
            pass

def six_calls():
    client.chat.completions.create(**ASK)
    list(client.chat.completions.create(**ASK, **STREAM))
    asyncio.run(streamed())
    client.responses.create(model="gpt-4o-mini", input="Hi")
    list(client.responses.create(model="gpt-4o-mini", input="Hi", stream=True))
    client.embeddings.create(model="text-embedding-3-small", input="Hi")

def anthropic_calls():
    import anthropic
    ask = dict(model="claude-haiku-4-5", max_tokens=9, messages=ASK["messages"])
    anthropic.Anthropic().messages.create(**ask)
    with anthropic.Anthropic().messages.stream(**ask) as stream:
        stream.get_final_message()

def beside(*names):
    with agentlog.session("+".join(names) or "openllmetry", ""):
        for name in names:
            peer(name).instrument()
        six_calls()
        for name in reversed(names):
            peer(name).uninstrument()
"""


def by_session(project):
    found = {}
    for step in project.steps:
        found.setdefault(step.session.info.agent, []).append(step)
    return found


def counted(steps):
    return [(step.number, step.tag, step.status, step.answer and step.answer.usage.input) for step in steps]


def each_once(count):
    return [(number, "llm", "ok", 12) for number in range(1, count + 1)]


def exported_input_tokens(otlp):
    keys = ("gen_ai.usage.input_tokens", "llm.token_count.prompt")
    return sum(span["attributes"].get(key, 0) for span in otlp.spans for key in keys)


def test_a_call_is_one_step_and_one_exported_usage_beside_each_peer_and_all_of_them(
    project, model, otlp, preloaded
):
    project.write("calls.py", CALLS)
    project.write(
        "app.py",
        """
        from calls import *
        beside("official")
        beside("openinference")
        peer("openllmetry").instrument()
        beside()
        beside("official", "openinference")
        anthropic_calls()
        """,
    )
    project.run_in(preloaded, AGENTLOG="true", OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, **model.environment)
    sessions = by_session(project)
    assert counted(sessions.pop(None)) == each_once(2)
    assert {name: counted(steps) for name, steps in sessions.items()} == {
        name: each_once(6) for name in (*PEERS, "official+openinference")
    }
    assert all(step.answer.format != "gen_ai" and step.request_body() for step in project.steps)
    assert len(model.requests) == 26
    assert exported_input_tokens(otlp) == 26 * 12
    assert f"# tokens: {26 * 12 + 22 * 5} total" in project.context
    assert SECRET.encode() not in project.stored_bytes() + b"".join(otlp.bodies)


def test_a_langchain_call_under_no_span_is_one_step_beside_each_peer(project, model, preloaded):
    project.write("calls.py", CALLS)
    project.write(
        "app.py",
        """
        from calls import *
        from langchain_openai import ChatOpenAI
        for name in PEERS:
            peer(name).instrument()
            ChatOpenAI(model="gpt-4o-mini").invoke("Hi")
            peer(name).uninstrument()
        """,
    )
    project.run_in(preloaded, AGENTLOG="true", **model.environment)
    assert counted(project.steps) == each_once(len(PEERS))


def test_a_call_is_one_step_when_the_peer_patched_first(project, model, preloaded):
    project.write("calls.py", CALLS)
    project.write(
        "app.py",
        """
        from calls import *
        for name in PEERS:
            peer(name).instrument()
            agentlog.enable()
            with agentlog.session(name, ""):
                six_calls()
            agentlog.disable()
            peer(name).uninstrument()
        """,
    )
    project.run_in(preloaded, **model.environment)
    assert {name: counted(steps) for name, steps in by_session(project).items()} == {
        name: each_once(6) for name in PEERS
    }


def test_a_call_is_one_step_behind_a_provider_with_only_the_context_exporter(project, model, preloaded):
    project.write("calls.py", CALLS)
    project.write(
        "app.py",
        """
        from opentelemetry import trace
        from opentelemetry.sdk.trace import TracerProvider, export
        from agentlog_exporters import ContextSpanExporter
        from agentlog_instrumentors.anthropic import AnthropicInstrumentor
        from agentlog_instrumentors.openai import OpenAIInstrumentor
        from calls import *

        provider = TracerProvider()
        provider.add_span_processor(export.BatchSpanProcessor(ContextSpanExporter()))
        trace.set_tracer_provider(provider)
        beside("openinference")
        OpenAIInstrumentor().instrument()
        AnthropicInstrumentor().instrument()
        for name in PEERS:
            beside(name)
        anthropic_calls()
        """,
    )
    project.run_in(preloaded, **model.environment)
    assert [(step.tag, step.answer.usage.input) for step in project.steps] == [("llm", 12)] * 26


LOOP = """
from agentlog_instrumentors.openai import OpenAIInstrumentor
from calls import *

def loop():
    messages = list(ASK["messages"])
    reply = client.chat.completions.create(**ASK).choices[0].message
    messages += [
        reply.model_dump(exclude_none=True),
        {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": "Ann"},
    ]
    client.chat.completions.create(**ASK | {"messages": messages})
    try:
        client.chat.completions.create(**ASK)
    except openai.APIError:
        pass

for suffix in ("", " alone"):
    for name in PEERS:
        peer(name).instrument()
        with agentlog.session(name + suffix, ""):
            loop()
        peer(name).uninstrument()
    if not suffix:
        OpenAIInstrumentor().uninstrument()
"""


def test_a_tool_loop_reads_the_same_from_a_peers_spans_as_from_the_wire(project, model):
    model.script(*[call("lookup", id="C-1"), Say("Found Ann."), Fail(500)] * len(PEERS) * 2)
    project.write("calls.py", CALLS)
    project.launch(LOOP, **model.environment, **CAPTURE)
    assert list(by_session(project)) == [*PEERS, *(f"{name} alone" for name in PEERS)]
    for name, steps in by_session(project).items():
        assert [(step.tag, step.name, step.status, step.parent) for step in steps] == [
            ("llm", "gpt-4o-mini", "ok", None),
            ("tool", "lookup", "ok", None),
            ("llm", "gpt-4o-mini", "ok", None),
            ("llm", "gpt-4o-mini", "error", None),
        ], name
        numbers = [step.number for step in steps]
        assert (sorted(numbers) if name.endswith("alone") else numbers) == [1, 2, 3, 4]
        asked, tool, answered, failed = steps
        assert (tool.fields["asked_by"], tool.args["id"].data) == (asked.first.span, "C-1")
        assert tool.result.data == "Ann"
        assert (asked.answer.format == "gen_ai") == name.endswith("alone")
        assert (answered.answer.out["v"], answered.answer.pins["temperature"]) == ("Found Ann.", 0.5)
        sent = json.loads(answered.request_body())["messages"]
        assert [message["role"] for message in sent] == ["user", "assistant", "tool"]
        assert failed.failure.error.type == "InternalServerError"
    assert SECRET.encode() not in project.stored_bytes()


def test_a_tool_span_without_values_gets_them_from_the_conversation(project, model):
    model.script(Say(calls=[Call("lookup", {"id": "C-1"}), Call("lookup", {"id": "C-2"})]), "Done.")
    model.script(call("lookup", id="C-3"))
    project.launch(
        """
        import anthropic

        @anthropic.beta_tool
        def lookup(id: str) -> str:
            return f"customer {id}"

        ask = dict(model="claude-haiku-4-5", max_tokens=9, messages=[{"role": "user", "content": "Hi"}])
        run = anthropic.Anthropic().beta.messages.tool_runner
        run(**ask, tools=[lookup]).until_done()
        run(**ask, tools=[lookup], max_iterations=1).until_done()
        """,
        **model.environment,
    )
    assert [step.tag for step in project.steps] == [
        "span",
        "llm",
        "tool",
        "tool",
        "llm",
        "span",
        "llm",
        "tool",
    ]
    assert [
        (step.status, step.args["id"].data, step.result and step.result.data, step.parent.number)
        for step in project.steps
        if step.tag == "tool"
    ] == [("ok", "C-1", "customer C-1", 1), ("ok", "C-2", "customer C-2", 1), ("ok", "C-3", None, 6)]


def test_a_frameworks_span_for_a_model_call_is_no_agent(project, model):
    project.launch(
        """
        import openai
        from opentelemetry import trace

        span = trace.get_tracer("kit").start_as_current_span
        with span("clerk"), span("turn", attributes={"turn": 1}), span("chat"):
            openai.OpenAI().chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])
        """,
        **model.environment,
    )
    assert project.agentlog("flow").stdout.startswith("clerk\n")


def test_a_tool_span_around_or_inside_a_wrapped_tool_is_one_step(project):
    project.launch(
        """
        import agentlog
        from opentelemetry import trace

        def span(name):
            given = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
            return trace.get_tracer("peer").start_as_current_span(f"execute_tool {name}", attributes=given)

        @agentlog.tool
        def inside(n):
            return n + 1

        @agentlog.tool
        def around(n):
            with span("around"):
                return inside(n)

        @span("factorial")
        @agentlog.tool
        def factorial(n):
            return n * factorial(n - 1) if n > 1 else 1

        with span("inside"):
            inside(1)
        around(2)
        factorial(2)
        with span("another"):
            inside(3)
        """
    )
    assert [
        (step.number, step.name, step.parent and step.parent.number, step.result and step.result.data)
        for step in project.steps
    ] == [
        (1, "inside", None, 2),
        (2, "around", None, 3),
        (3, "inside", 2, 3),
        (4, "factorial", None, 2),
        (5, "factorial", 4, 1),
        (6, "another", None, None),
        (7, "inside", 6, 4),
    ]
    assert project.steps[0].args["n"].data == 1


def test_a_model_span_in_flight_survives_the_death_of_its_process(project):
    project.launch(
        """
        import os
        from opentelemetry import trace
        given = {"gen_ai.operation.name": "generate_content", "gen_ai.request.model": "gemini-2.5-pro"}
        with trace.get_tracer("peer").start_as_current_span("generate_content", attributes=given):
            os._exit(3)
        """,
        exits=3,
    )
    assert [(step.tag, step.name, step.status) for step in project.steps] == [
        ("llm", "gemini-2.5-pro", "incomplete")
    ]


def test_a_failed_call_is_one_step_beside_a_span_that_was_never_made_current(project, model):
    model.script(Fail(400))
    project.launch(
        """
        import openai
        from opentelemetry import trace
        span = trace.get_tracer("peer").start_span("chat", attributes={"gen_ai.operation.name": "chat"})
        try:
            openai.OpenAI().chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])
        except openai.APIError as error:
            span.record_exception(error)
        span.end()
        """,
        **model.environment,
    )
    assert [(step.tag, step.status) for step in project.steps] == [("span", "error"), ("llm", "error")]


@pytest.mark.other_clients
@pytest.mark.parametrize("peer", ["openinference", "opentelemetry"])
def test_a_stream_that_is_left_early_or_read_raw_is_one_step_beside_a_peer(project, model, peer):
    source = f"""
        import anthropic
        from {peer}.instrumentation.anthropic import AnthropicInstrumentor

        AnthropicInstrumentor().instrument()
        messages = anthropic.Anthropic().messages
        ask = dict(model="claude-haiku-4-5", max_tokens=9, messages=[dict(role="user", content="Hi")])
        with messages.stream(**ask) as stream:
            next(iter(stream.text_stream))
        first, second = messages.create(**ask, stream=True), messages.create(**ask, stream=True)
        next(iter(first)), list(second)
        list(messages.with_raw_response.create(**ask, stream=True).parse())
    """
    project.launch(source, **model.environment)

    assert [(step.tag, step.answer.format) for step in project.steps] == [("llm", "anthropic.messages")] * 4


@pytest.mark.parametrize(("limit", "kept"), [({}, 300), ({"OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT": "20"}, 20)])
def test_a_span_with_an_attribute_for_each_message_keeps_them_unless_a_limit_is_set(project, limit, kept):
    source = """
        from opentelemetry import trace
        with trace.get_tracer("peer").start_as_current_span("chat") as span:
            span.set_attributes({f"message.{number}": "Hi" for number in range(300)})
            print(sum(key.startswith("message") for key in span.attributes))
    """
    done = project.launch(source, **limit)

    assert kept - 10 < int(done.stdout) <= kept
    assert bool(done.stderr) == bool(limit)


def test_an_open_span_for_another_model_keeps_its_step(project, model):
    source = """
        import openai
        from opentelemetry import trace
        given = {"gen_ai.provider.name": "openai", "gen_ai.request.model": "gpt-realtime"}
        span = trace.get_tracer("peer").start_span("chat", attributes=given)
        openai.OpenAI().chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])
        span.end()
    """
    project.launch(source, **model.environment)

    assert [(step.tag, step.name) for step in project.steps] == [("llm", "gpt-realtime"), ("llm", "m")]
