import base64
import hashlib
import json
import random

import pytest

from agentlog.journal.records import Usage
from agentlog.wire.conversation import Media, Problem
from agentlog.wire.formats import read_reply, read_request
from tests.model_server import Call, Fail, Say, Verbatim

KEY = "sk-proj-" + "Zq7x" * 3 + "Lm39VbT0cWn5Ry8KdF2hJs6u"

PROGRAM = """
    import atexit, gc, json, os, sys
    import anthropic, openai
    from opentelemetry import trace
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
    import agentlog

    provider = TracerProvider()
    as_line = lambda span: span.to_json(indent=None) + "\\n"
    exporter = ConsoleSpanExporter(out=open("spans", "w"), formatter=as_line)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    agentlog.enable()
    client, claude = openai.OpenAI(), anthropic.Anthropic()
    HI = [{"role": "user", "content": "Hi"}]

    def everywhere(messages=HI, **options):
        for reply in (
            client.chat.completions.create(model="m", messages=messages, **options),
            client.responses.create(model="m", input=messages, **options),
            claude.messages.create(model="m", max_tokens=9, messages=messages, **options),
        ):
            list(reply)
"""


@pytest.fixture
def run(project, model, preloaded):
    """Gives our model steps, and the attributes of their spans."""

    def run(source, exits=0, **variables):
        project.write("app.py", PROGRAM + source)
        project.run_in(preloaded, exits=exits, **model.environment, **variables)
        spans = [json.loads(line) for line in (project.folder / "spans").read_text().splitlines()]
        by_id = {span["context"]["span_id"][2:]: span["attributes"] for span in spans}
        # The anthropic SDK's own spans may be model steps too, and are not under test here.
        steps = [step for step in project.steps if step.tag == "llm" and step.request is not None]
        return steps, [by_id.get(step.first.span) for step in steps]

    return run


def everything_kept(project):
    return project.stored_bytes().decode() + (project.folder / "spans").read_text()


def reply_of(step):
    return read_reply(step.answer.format, step.answer.body)


def test_a_span_has_the_conventions_attributes_and_no_more_for_a_long_history(run, model):
    model.default = Say(
        "Hello", model="m-2026", tokens_in=30, cache_read=20, cache_write=4, reasoning_tokens=2
    )
    steps, (short, long) = run("""
    for count in (1, 200):
        client.chat.completions.create(
            model="m", messages=[{"role": "user", "content": f"turn {n}"} for n in range(count)], seed=7,
            temperature=1, max_completion_tokens=50, stop="END", response_format={"type": "json_object"},
        )
    """)
    assert {key: value for key, value in short.items() if not key.startswith(("agentlog.", "session."))} == {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "m",
        "gen_ai.request.seed": 7,
        "gen_ai.request.temperature": 1.0,
        "gen_ai.request.max_tokens": 50,
        "gen_ai.request.stop_sequences": ["END"],
        "gen_ai.output.type": "json",
        "gen_ai.response.id": "chatcmpl-1",
        "gen_ai.response.model": "m-2026",
        "gen_ai.response.finish_reasons": ["stop"],
        "gen_ai.usage.input_tokens": 30,
        "gen_ai.usage.output_tokens": 5,
        "gen_ai.usage.cache_read.input_tokens": 20,
        "gen_ai.usage.cache_write.input_tokens": 4,
        "llm.token_count.prompt_details.cache_write": 4,
        "gen_ai.usage.reasoning.output_tokens": 2,
        "openai.response.system_fingerprint": "fp_1",
        "server.address": "127.0.0.1",
        "server.port": model.server_port,
        "input.value": "turn 0",
        "output.value": "Hello",
    }
    assert (long.keys(), long["input.value"]) == (short.keys(), "turn 199")
    assert len(json.loads(steps[1].request_body())["messages"]) == 200
    assert steps[0].answer.pins == {"seed": 7, "temperature": 1, "fingerprint": "fp_1"}
    assert steps[0].answer.headers == {
        "content-type": "application/json",
        "x-request-id": "req_1",
        "request-id": "req_1",
        "content-length": steps[0].answer.headers["content-length"],
    }


def test_usage_is_counted_once_and_is_unknown_where_a_stream_gives_none(run, model, project):
    model.default = Say("Hello", tokens_in=30, cache_read=20, cache_write=4, reasoning_tokens=2)
    steps, spans = run("""
    everywhere()
    everywhere(stream=True)
    counted = {"include_usage": True}
    list(client.chat.completions.create(model="m", messages=HI, stream=True, stream_options=counted))
    """)
    usage = Usage(input=30, output=5, cache_read=20, cache_write=4, reasoning=2)
    assert [step.answer.usage for step in steps] == [usage, usage, usage, None, usage, usage, usage]
    assert "gen_ai.usage.input_tokens" not in spans[3]
    assert "stream_options" not in model.requests[3].json
    assert json.loads(project.agentlog("show", "latest", 4, "--json").stdout)["streamed"]
    assert [step.answer.first_chunk_ms is not None for step in steps] == [False] * 3 + [True] * 4
    assert all(0 < step.answer.first_chunk_ms <= step.ms for step in steps[3:])


def test_whole_messages_go_on_spans_only_when_asked_for(run, model):
    model.default = Say("Looking", calls=[Call("find", {"q": 1}, "c1")])
    source = f"""
    tools = [{{"name": "find", "description": "Finds", "input_schema": {{"type": "object"}}}}]
    claude.messages.create(model="m", max_tokens=9, system="Use {KEY}", messages=HI, tools=tools)
    """
    _, [span] = run(source, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="true")
    assert json.loads(span["gen_ai.input.messages"]) == [
        {"role": "user", "parts": [{"type": "text", "content": "Hi"}]}
    ]
    parts = [
        {"type": "text", "content": "Looking"},
        {"type": "tool_call", "id": "c1", "name": "find", "arguments": {"q": 1}},
    ]
    assert json.loads(span["gen_ai.output.messages"]) == [
        {"role": "assistant", "parts": parts, "finish_reason": "tool_call"}
    ]
    assert json.loads(span["gen_ai.system_instructions"])[0]["content"].startswith("Use <redacted:")
    assert json.loads(span["gen_ai.tool.definitions"])[0]["name"] == "find"


def test_unusual_arguments_are_recorded_as_they_were_sent(run, model):
    steps, _ = run("""
    first = client.chat.completions.create(model="m", messages=iter(HI), tools=openai.NOT_GIVEN)
    history = [*HI, first.choices[0].message]
    client.chat.completions.create(model="m", messages=history, extra_body={"model": "other"})
    claude.messages.create(model="m", max_tokens=9, messages=(each for each in HI), tools=anthropic.omit)
    claude.messages.count_tokens(model="m", messages=HI)
    client.post("/chat/completions", cast_to=object, body={"model": "by-hand", "messages": HI})
    """)
    sent = [request.body for request in model.requests if "count_tokens" not in request.path]
    assert [step.request_body() for step in steps] == sent
    assert [step.name for step in steps] == ["m", "other", "m", "by-hand"]
    assert [len(json.loads(body)["messages"]) for body in sent] == [1, 2, 1, 1]
    assert b"tools" not in b"".join(sent)


def test_a_history_that_grows_slides_and_is_compacted_reads_back_exactly(run, model, project):
    chance, history, bodies = random.Random(3), [], []
    words = ["ok", "ok", "naïve 東京 🙂", 'a "quote"\n\\', "", "long " * 60]
    for turn in range(150):
        message = {
            "role": chance.choice(["user", "assistant"]),
            "content": chance.choice(words) + str(turn) * (turn % 2),
        }
        start, end = sorted(chance.choices(range(len(history) + 1), k=2))
        edits = (
            history[start:],
            history[:start] + history[end:],
            [*history[:start], message, *history[end:]],
        )
        history = [*(chance.choice(edits) if chance.random() < 0.25 else history), message]
        bodies.append({"messages": history, "system": chance.choice(words)})
    project.write("bodies.json", json.dumps(bodies))
    source = """
    for body in json.load(open("bodies.json")):
        claude.messages.create(model="m", max_tokens=9, **body)
        client.responses.create(model="m", input=body["messages"], instructions=body["system"])
    """
    steps, _ = run(source)
    assert [step.request_body() for step in steps] == [request.body for request in model.requests]
    assert len(steps) == 300


def test_a_resent_message_on_a_span_loses_a_secret_that_was_learned_since(run):
    source = """
    history = [{"role": "user", "content": "Try tulip-83-Harbour"}, *HI]
    for _ in range(2):
        client.chat.completions.create(model="m", messages=history)
    client.chat.completions.create(model="m", messages=HI, extra_headers={"x-api-key": "tulip-83-Harbour"})
    client.chat.completions.create(model="m", messages=history)
    """
    _, spans = run(source, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="true")
    said = [json.loads(span["gen_ai.input.messages"])[0]["parts"][0]["content"] for span in spans]
    assert said == ["Try tulip-83-Harbour", "Try tulip-83-Harbour", "Hi", "Try <redacted:known>"]


def test_an_image_is_whole_in_the_journal_and_only_described_on_spans(run, model, project):
    image = random.Random(1).randbytes(5_000_000)
    project.write("image", base64.b64encode(image).decode())
    source = """
    data = open("image").read()
    url = {"url": f"data:image/png;base64,{data}"}
    source = {"type": "base64", "media_type": "image/png", "data": data}
    for create, block in (
        (client.chat.completions.create, {"type": "image_url", "image_url": url}),
        (claude.messages.create, {"type": "image", "source": source}),
    ):
        create(model="m", max_tokens=9, messages=[{"role": "user", "content": [block]}, *HI])
    """
    steps, spans = run(source, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="true")
    media = Media("image", "image/png", 5_000_000, hashlib.sha256(image).hexdigest())
    for step, span, request in zip(steps, spans, model.requests, strict=True):
        assert step.request_body() == request.body
        assert read_request(step.request.format, step.request_body()).media == [media]
        assert span["agentlog.media"] == f"[image/png, 5000000 bytes, sha256:{media.sha256[:16]}]"
        assert len(json.dumps(span)) < 3000


def test_no_secret_is_kept_wherever_it_stands_in_a_call(run, model, project):
    logprobs = {"content": [{"token": KEY[:20], "logprob": 0}, {"token": KEY[20:], "logprob": 0}]}
    model.script(
        Verbatim(json.dumps({"choices": [{"message": {"content": KEY}, "logprobs": logprobs}]})),
        Verbatim(f"<html>{KEY}</html>", "text/html"),
        Verbatim(f"data: {KEY}\n\n", "text/event-stream"),
        Fail(401, f"Incorrect key {KEY}"),
    )
    model.default = Say(
        f"Use {KEY}.", calls=[Call("login", {"password": "correct-horse"})], reasoning=KEY, piece=9
    )
    source = """
    secret = open("key").read()
    client = client.with_options(api_key=secret, default_query={"key": secret})
    for _ in range(4):
        try:
            client.chat.completions.create(model="m", messages=HI, stop=[secret], metadata={"token": secret})
        except openai.AuthenticationError:
            pass
    for stream in (False, True):
        everywhere([{"role": "user", "content": "word " * 197 + secret}], stream=stream)
    """
    project.write("key", KEY)
    steps, _ = run(source)
    kept = everything_kept(project)
    assert [piece for piece in (KEY[8:15], KEY[20:27], KEY[-7:], "correct-h") if piece in kept] == []
    assert all(reply_of(step).text.startswith("Use <redacted:") for step in steps[4:])
    assert steps[2].answer.unread[0].startswith("<redacted:")


def test_a_name_of_the_formats_own_can_be_redacted_too(run, project):
    run("\n    everywhere([{'role': 'user', 'content': 'Private words'}])", AGENTLOG_REDACT="content")
    assert "Private words" not in everything_kept(project)
    assert "Hello from" not in everything_kept(project)


def test_shapes_mode_keeps_the_outline_and_no_content(run, model, project):
    asked = Call("find", {"name": "PRIVATE", "id": 4815162342, "type": {"role": "PRIVATE"}}, "c1")
    model.default = Say("PRIVATE", calls=[asked], reasoning="PRIVATE")
    source = """
    text = "private".upper()
    result = {"role": "tool", "tool_call_id": "c1", "content": text}
    asking = {"role": "user", "name": text, "content": [{"type": "text", "text": text}]}
    for stream in (False, True):
        everywhere([asking, result], stream=stream)
    options = {"stop": text, "user": text, "metadata": {"id": text}, "seed": 3}
    client.chat.completions.create(model="m", messages=HI, **options)
    client.embeddings.create(model="m", input=[[4815162342]])
    with agentlog.llm_call("m", text) as call:
        call["response"] = text
    """
    steps, spans = run(
        source, AGENTLOG_VALUES="shapes", OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="true"
    )
    ours = project.stored_bytes().decode() + json.dumps(spans)
    assert "PRIVATE" not in ours
    assert "4815162342" not in ours
    assert [reply_of(step).tool_calls[0].name for step in steps[:6]] == ["find"] * 6
    assert [each.role for each in read_request("openai.chat", steps[0].request_body()).messages] == [
        "user",
        "tool",
    ]
    assert (steps[2].answer.usage.input, reply_of(steps[2]).tokens.input, steps[6].answer.pins["seed"]) == (
        12,
        12,
        3,
    )


def test_an_uncaught_api_error_is_one_failure_with_the_programs_frame(run, model, project):
    model.script(Fail(400, "context too long"))
    [step], [span] = run("\n    everywhere()", exits=1)
    assert (step.status, step.failure.error.type, span["error.type"]) == (
        "error",
        "BadRequestError",
        "openai.BadRequestError",
    )
    assert "everywhere" in [frame.function for frame in step.failure.error.frames if frame.own]
    assert reply_of(step).error == Problem("api_error", "context too long")
    assert len({each.failure.id for each in project.steps if each.failure}) == 1


def test_a_stream_left_open_ends_at_exit_at_its_last_byte(run, model, project):
    model.script(Say("Hello", then="stall"))
    [step], [span] = run("""
    import time
    stream = client.chat.completions.create(model="m", messages=HI, stream=True)
    next(stream), next(stream)
    time.sleep(0.2)
    open("woke", "w").write(str(time.time_ns()))
    """)
    assert (step.status, span["agentlog.status"], span["output.value"][:4]) == (
        "cancelled",
        "cancelled",
        "Hell",
    )
    assert step.end.ended < int(project.folder.joinpath("woke").read_text()) - 200_000_000


def test_a_call_in_flight_when_the_process_dies_has_its_request(run):
    [step], _ = run(
        """
    stream = client.chat.completions.create(model="m", messages=HI, stream=True)
    os.kill(os.getpid(), 9)
    """,
        exits=-9,
    )
    assert (step.status, json.loads(step.request_body())["messages"][0]["content"]) == ("incomplete", "Hi")


def test_an_http_instrumentations_span_is_a_child_of_the_model_span(run, project):
    run("""
    from opentelemetry.instrumentation.httpx import HTTPX2ClientInstrumentor
    HTTPX2ClientInstrumentor().instrument()
    list(client.chat.completions.create(model="m", messages=HI, stream=True))
    """)
    spans = {
        span["name"]: span for span in map(json.loads, (project.folder / "spans").read_text().splitlines())
    }
    assert spans["POST"]["parent_id"] == spans["chat m"]["context"]["span_id"]
    assert spans["chat m"]["kind"] == "SpanKind.CLIENT"
