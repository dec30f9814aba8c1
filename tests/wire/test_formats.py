import json

import msgspec
import pytest
from anthropic.types import Message as AnthropicMessage
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from agentlog.wire import stream_frames, streams
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import Media, Message, Text, Tokens, Tool, ToolCall, ToolResult
from agentlog.wire.formats import FORMATS, read_charges, read_reply, read_request
from tests.model_replies import Call, Say, encode

ROUTES = [
    ("openai.chat", "/chat/completions"),
    ("openai.responses", "/responses"),
    ("anthropic.messages", "/v1/messages"),
    ("anthropic.messages", "/model/m/invoke-with-response-stream"),
]
# The format, and the paths of a plain reply and of a stream.
OTHER_ROUTES = [
    ("gemini.generate_content", "/models/m:generateContent", "/models/m:streamGenerateContent?alt=sse"),
    ("gemini.generate_content", "/models/m:generateContent", "/models/m:streamGenerateContent"),
    ("bedrock.converse", "/model/m/converse", "/model/m/converse-stream"),
    ("bedrock.converse", "/model/amazon.nova/invoke", "/model/amazon.nova/invoke-with-response-stream"),
    ("ollama.chat", "/api/chat", "/api/chat"),
    ("cohere.chat", "/v2/chat", "/v2/chat"),
    ("cohere.chat_v1", "/v1/chat", "/v1/chat"),
    ("ollama.generate", "/api/generate", "/api/generate"),
    ("bedrock.invoke", "/model/meta.llama/invoke", "/model/meta.llama/invoke-with-response-stream"),
]
FULL = Say(
    "Rain, 東京",
    calls=[Call("weather", {"city": "Oslo"}, "a"), Call("time", {}, "b")],
    reasoning="Look it up",
    tokens_in=30,
    cache_read=20,
    cache_write=4,
    reasoning_tokens=2,
)
SCHEMA = {"type": "object"}


def sent(say, path, *, stream):
    request = {"model": "m", "stream": stream, "stream_options": {"include_usage": True}}
    content_type, chunks, _ = encode(say, path, request, 1)
    return b"".join(chunks), content_type


def received(name, body, content_type="text/event-stream"):
    framed = stream_frames.as_events(body, content_type)
    if framed is None or not (events := streams.read(FORMATS[name], *framed).events):
        return read_reply(name, body), framed is None
    data, is_whole = FORMATS[name].assemble(events)
    return read_reply(name, msgspec.json.encode(data)), is_whole


def chat_stream(*deltas):
    events = (json.dumps({"choices": [{"index": 0, "delta": delta}]}) for delta in deltas)
    return "".join(f"data: {event}\n\n" for event in events).encode()


@pytest.mark.parametrize(
    ("kind", "path"),
    [(ChatCompletion, "/chat/completions"), (Response, "/responses"), (AnthropicMessage, "/v1/messages")],
)
def test_the_scripted_replies_satisfy_the_sdks_own_types(kind, path):
    assert kind.model_validate_json(sent(FULL, path, stream=False)[0]).model == "m"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("name", "path"), ROUTES)
def test_a_reply_reads_the_same_in_every_format(name, path, stream):
    reply, is_whole = received(name, *sent(FULL, path, stream=stream))
    assert (reply.model, reply.text, reply.reasoning, is_whole) == ("m", "Rain, 東京", "Look it up", True)
    assert reply.tool_calls == [ToolCall("a", "weather", {"city": "Oslo"}), ToolCall("b", "time", {})]
    assert reply.tokens == Tokens(input=30, output=5, cache_read=20, cache_write=4, reasoning=2)
    assert not reply.is_cut
    assert received(name, *sent(Say(refusal="I will not"), path, stream=stream))[0].refusal == "I will not"
    assert received(name, *sent(Say("Ra", cut=True), path, stream=stream))[0].is_cut


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("name", "path", "streamed"), OTHER_ROUTES[:6])
def test_the_other_providers_replies_read_the_same(name, path, streamed, stream):
    path = streamed if stream else path
    reply, is_whole = received(name, *sent(FULL, path, stream=stream))
    assert (reply.text, reply.reasoning, is_whole, reply.is_cut) == ("Rain, 東京", "Look it up", True, False)
    assert [(each.name, each.arguments) for each in reply.tool_calls] == [
        ("weather", {"city": "Oslo"}),
        ("time", {}),
    ]
    assert (reply.tokens.input, reply.tokens.output) == (30, 5)
    assert received(name, *sent(Say("Ra", cut=True), path, stream=stream))[0].is_cut


@pytest.mark.parametrize(("name", "path"), [(name, path) for name, _, path in OTHER_ROUTES])
def test_the_other_providers_streams_give_what_had_arrived(name, path):
    body, content_type = sent(Say("Rain, 東京", then="end"), path, stream=True)
    replies = [received(name, body[:length], content_type) for length in range(8, len(body) + 1)]
    assert list(dict.fromkeys(reply.text for reply, _ in replies)) == ["", "Rain", "Rain, 東京"]
    assert not replies[-1][1]


@pytest.mark.parametrize(
    "data", ['{"message": "Overloaded"}', '{"error": {"message": "Overloaded"}}', "Overloaded"]
)
@pytest.mark.parametrize(("name", "path"), ROUTES[:3])
def test_an_event_that_is_named_error_is_one_whatever_its_data(name, path, data):
    body, _ = sent(Say("Rain", then="end"), path, stream=True)
    reply, _ = received(name, body + f"event: error\ndata: {data}\n\n".encode())
    assert (reply.text, reply.error.message) == ("Rain", "Overloaded")


def test_content_may_be_thinking_blocks_in_some_deltas_and_text_in_others():
    thoughts = [
        [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}] for text in ("Let", " me")
    ]
    pieces = ("", *thoughts, [{"type": "text", "text": "Ra"}], "i", "n")
    reply, _ = received("openai.chat", chat_stream(*({"content": piece} for piece in pieces)))
    assert (reply.reasoning, reply.text) == ("Let me", "Rain")


@pytest.mark.parametrize("call_id", ["", None, "null"])
@pytest.mark.parametrize("second", ["find", "time"])
def test_whole_tool_calls_with_one_index_and_no_ids_stay_apart(call_id, second):
    asked = [("find", {"q": 1}), (second, {"q": 2}), (second, {"q": 3})]
    calls = [
        {"index": 0, "id": call_id, "function": {"name": name, "arguments": json.dumps(given)}}
        for name, given in asked
    ]
    for deltas in ([{"tool_calls": calls}], [{"tool_calls": [call]} for call in calls]):
        reply, _ = received("openai.chat", chat_stream(*deltas))
        assert [(call.name, call.arguments) for call in reply.tool_calls] == asked


def test_a_computer_calls_actions_and_a_queued_response_are_kept():
    actions = [{"type": "click", "x": 1, "y": 2}, {"type": "type", "text": "hi"}]
    item = {"type": "computer_call", "call_id": "c", "action": None, "actions": actions}
    assert read_reply("openai.responses", {"output": [item]}).tool_calls == [
        ToolCall("c", "computer", {"actions": actions})
    ]
    queued = read_reply("openai.responses", {"status": "queued", "background": True, "output": []})
    assert (queued.finish, wording(queued.choices[0].parts)) == (["queued"], "[queued]")


@pytest.mark.parametrize(("name", "path"), ROUTES)
def test_a_stream_cut_at_any_byte_gives_what_had_arrived(name, path):
    body, content_type = sent(Say("Rain, 東京", then="end"), path, stream=True)
    texts = []
    for length in range(8, len(body) + 1):
        reply, is_whole = received(name, body[:length], content_type)
        assert not is_whole
        assert reply.tokens is None or reply.tokens.output is None
        texts.append(reply.text)
    assert list(dict.fromkeys(texts)) == ["", "Rain", "Rain, 東京"]


@pytest.mark.parametrize(("name", "path"), ROUTES)
def test_an_error_event_is_read_with_the_text_before_it(name, path):
    reply, _ = received(name, *sent(Say("Rain", then="error"), path, stream=True))
    assert (reply.text, reply.error.message) == ("Rain", "Overloaded")


@pytest.mark.parametrize(
    "respell",
    [
        lambda body: body.replace(b"\n", b"\r\n"),
        lambda body: body.replace(b"\n", b"\r"),
        lambda body: body.replace(b"data: ", b"data:"),
        lambda body: body.replace(b"data: ", b": keep alive, no data: here\n\nid: 1\ndata: "),
        lambda body: body.replace(b', "choices"', b',\ndata: "choices"'),
        lambda body: body.replace(b'"index": 0,', b'"index": 0, "logprobs": -Infinity,'),
        lambda body: b"x-gateway: warm\n\n" + body,
        lambda body: b"\xef\xbb\xbf" + body,
        lambda body: body.replace(b"data: [DONE]\n\n", b""),
    ],
)
def test_servers_spell_a_stream_in_many_ways(respell):
    body, _ = sent(FULL, "/chat/completions", stream=True)
    reply, is_whole = received("openai.chat", respell(body), "text/plain")
    assert (reply, is_whole) == received("openai.chat", body)


@pytest.mark.parametrize("place", [{}, {"index": 0}])
def test_tool_calls_are_told_apart_by_id_where_the_index_does_not(place):
    pieces = [("a", "find", '{"q":'), (None, "find", "1}"), ("b", "fi", ""), (None, "nd", "{broken")]
    deltas = [
        {
            "role": "assistant",
            "tool_calls": [{**place, "id": call_id, "function": {"name": name, "arguments": text}}],
        }
        for call_id, name, text in pieces
    ]
    reply, _ = received("openai.chat", chat_stream(*deltas))
    assert reply.tool_calls == [ToolCall("a", "find", {"q": 1}), ToolCall("b", "find", "{broken")]


def test_interleaved_choices_keep_their_own_text():
    turns = [(0, "a"), (0, "b"), (0, "b"), (1, "x"), (1, "y"), (0, "c"), (1, None), (1, "z")]
    events = [{"choices": [{"index": index, "delta": {"content": text}}]} for index, text in turns]
    reply, _ = received("openai.chat", "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())
    assert [choice.text for choice in reply.choices] == ["abbc", "xyz"]


REQUESTS = {
    "openai.chat": {
        "max_completion_tokens": 9,
        "tools": [
            {"type": "function", "function": {"name": "find", "description": "Finds", "parameters": SCHEMA}}
        ],
        "messages": [
            {"role": "developer", "content": "Be brief"},
            {
                "role": "user",
                "content": [{"type": "image_url", "image_url": {"url": "data:image/png;base64,YWJj"}}],
            },
            {
                "role": "assistant",
                "tool_calls": [{"id": "a", "function": {"name": "find", "arguments": '{"q":1}'}}],
            },
            {"role": "tool", "tool_call_id": "a", "content": "found"},
        ],
    },
    "openai.responses": {
        "max_output_tokens": 9,
        "instructions": "Be brief",
        "tools": [{"type": "function", "name": "find", "description": "Finds", "parameters": SCHEMA}],
        "input": [
            {"role": "user", "content": [{"type": "input_image", "image_url": "data:image/png;base64,YWJj"}]},
            {"type": "function_call", "call_id": "a", "name": "find", "arguments": '{"q":1}'},
            {"type": "function_call_output", "call_id": "a", "output": "found"},
        ],
    },
    "anthropic.messages": {
        "max_tokens": 9,
        "system": [{"type": "text", "text": "Be brief"}],
        "tools": [{"name": "find", "description": "Finds", "input_schema": SCHEMA}],
        "messages": [
            {
                "role": "user",
                "content": [{"type": "image", "source": {"media_type": "image/png", "data": "YWJj"}}],
            },
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "a", "name": "find", "input": {"q": 1}}],
            },
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "found"}]},
        ],
    },
    "gemini.generate_content": {
        "generationConfig": {"maxOutputTokens": 9},
        "system_instruction": {"parts": [{"text": "Be brief"}]},
        "tools": [
            {
                "functionDeclarations": [
                    {"name": "find", "description": "Finds", "parameters": {"type": "OBJECT"}}
                ]
            }
        ],
        "contents": [
            {"parts": [{"inline_data": {"mime_type": "image/png", "data": "YWJj"}}]},
            {"role": "model", "parts": [{"functionCall": {"id": "a", "name": "find", "args": {"q": 1}}}]},
            {"role": "user", "parts": [{"functionResponse": {"id": "a", "response": {"result": "found"}}}]},
        ],
    },
    "bedrock.converse": {
        "inferenceConfig": {"maxTokens": 9},
        "system": [{"text": "Be brief"}, {"cachePoint": {"type": "default"}}],
        "toolConfig": {
            "tools": [{"toolSpec": {"name": "find", "description": "Finds", "inputSchema": {"json": SCHEMA}}}]
        },
        "messages": [
            {"role": "user", "content": [{"image": {"format": "png", "source": {"bytes": "YWJj"}}}]},
            {
                "role": "assistant",
                "content": [{"toolUse": {"toolUseId": "a", "name": "find", "input": {"q": 1}}}],
            },
            {"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": [{"text": "found"}]}}]},
        ],
    },
    "gen_ai": {
        "max_tokens": 9,
        "system_instructions": [{"type": "text", "content": "Be brief"}],
        "tools": [{"name": "find", "description": "Finds", "parameters": SCHEMA}],
        "messages": [
            {
                "role": "user",
                "parts": [{"type": "blob", "modality": "image", "mime_type": "image/png", "content": "YWJj"}],
            },
            {
                "role": "assistant",
                "parts": [{"type": "tool_call", "id": "a", "name": "find", "arguments": {"q": 1}}],
            },
            {"role": "tool", "parts": [{"type": "tool_call_response", "id": "a", "response": "found"}]},
        ],
    },
}


REQUESTS["cohere.chat"] = REQUESTS["openai.chat"] | {"max_tokens": 9}


@pytest.mark.parametrize("name", REQUESTS)
def test_a_request_reads_the_same_in_every_format(name):
    prompt = read_request(name, json.dumps(REQUESTS[name]).encode())
    digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert (prompt.system, prompt.settings) == ("Be brief", {"max_tokens": 9})
    assert prompt.tools == [Tool("find", "Finds", SCHEMA)]
    assert prompt.media == [Media("image", "image/png", 3, digest)]
    assert (prompt.tool_calls, prompt.tool_results) == (
        [ToolCall("a", "find", {"q": 1})],
        [ToolResult("a", "found")],
    )


def test_a_bare_text_is_a_users_message():
    prompt = read_request("openai.responses", {"input": "Hi", "previous_response_id": "resp_1"})
    assert (prompt.messages, prompt.continues) == ([Message("user", [Text("Hi")])], "resp_1")


def damaged(data, draw):
    """The same data with one value, at any depth, swapped for one of another kind."""
    if not (isinstance(data, dict | list) and data) or draw(st.integers(0, 5)) == 0:
        return draw(
            st.sampled_from([None, True, -1, 2**70, 0.5, "", "text", [], [None], [[1]], {}, {"type": []}])
        )
    key = draw(st.sampled_from(list(data) if isinstance(data, dict) else range(len(data))))
    copy = data.copy()
    copy[key] = damaged(data[key], draw)
    return copy


@given(st.data())
def test_nothing_that_a_server_or_a_program_sends_makes_a_reader_raise(data):
    for name, path, streamed in (*((name, path, path) for name, path in ROUTES[:3]), *OTHER_ROUTES):
        plain = json.loads(sent(FULL, path, stream=False)[0])
        framed = stream_frames.as_events(*sent(FULL, streamed, stream=True))
        events = streams.read(FORMATS[name], *framed).events
        assert read_charges(name, json.dumps(damaged(plain, data.draw)).encode())
        events = [damaged(event, data.draw) if data.draw(st.booleans()) else event for event in events]
        stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        for body in (stream, json.dumps(damaged(plain, data.draw))):
            reply, _ = received(name, body.encode())
            assert all(isinstance(wording(choice.parts), str) for choice in reply.choices)
    for name, request in REQUESTS.items():
        assert isinstance(read_request(name, json.dumps(damaged(request, data.draw)).encode()).system, str)
