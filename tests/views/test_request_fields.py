"""A change to any field of a request is found, and what differs in each run is not."""

import json

import pytest

from agentlog.journal import lookup
from agentlog.views.comparison.validation import validate
from tests.model_server import Call, ModelServer, Say
from tests.programs import Project
from tests.views.recordings import Script

PROGRAM = """
    import json, sys, agentlog, anthropic, openai
    chat, responses = openai.OpenAI().chat.completions, openai.OpenAI().responses
    sends = {"chat": chat, "responses": responses, "messages": anthropic.Anthropic().messages}
    for name, (api, *sides) in json.load(open("pairs.json")).items():
        for side, fields in zip("ab", sides):
            with agentlog.session(f"{name}.{side}"):
                asked = {"role": "user", "content": "Hello"}
                sent = chat.create(model="m", messages=[asked]).choices[0].message.tool_calls
                text = json.dumps(fields).replace("FIRST", sent[0].id).replace("SECOND", sent[1].id)
                fields = json.loads(text)
                needed = {"input": "Hi"} if api == "responses" else {"messages": [asked], "max_tokens": 9}
                list(sends[api].create(model="m", **needed, extra_body=fields, stream="stream" in fields))
"""


def said(**fields):
    return {"messages": [{"role": "user", "content": "Hi", **fields}]}


def image(detail):
    return said(
        content=[{"type": "image_url", "image_url": {"url": "https://a.example/1.png", "detail": detail}}]
    )


def search(store):
    return {"tools": [{"type": "file_search", "vector_store_ids": [store]}]}


def results(*ids):
    return {
        "messages": [
            {"role": "tool", "tool_call_id": id, "content": text} for id, text in zip(ids, "79", strict=True)
        ]
    }


def approval(approve):
    return {"input": [{"type": "mcp_approval_response", "approval_request_id": "r1", "approve": approve}]}


def thought(*blocks):
    return {"messages": [{"role": "assistant", "content": [*blocks, {"type": "text", "text": "Yes."}]}]}


def thinking(text):
    return {"type": "thinking", "thinking": text, "signature": text[::-1]}


def function(**options):
    return {"tools": [{"type": "function", "function": {"name": "f", "parameters": {}, **options}}]}


def fields(*names):
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in names}}
    return {"response_format": {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}}


# The API, the fields of each side, and words of the finding.
PAIRS = {
    "store": ("chat", {"store": False}, {"store": True}, "request.store"),
    "unknown_field": ("chat", {"guided_choice": ["yes"]}, {}, "request.guided_choice"),
    "prompt": (
        "responses",
        {"prompt": {"id": "p", "version": "7"}},
        {"prompt": {"id": "p"}},
        "prompt.version",
    ),
    "vector_store": ("responses", search("vs_a"), search("vs_b"), "vector_store_ids"),
    "strict": ("chat", function(strict=True), function(strict=False), "f.strict"),
    "speaker": ("chat", said(name="buyer"), said(name="seller"), "seller"),
    "detail": ("chat", image("high"), image("low"), "low"),
    "approval": ("responses", approval(False), approval(True), "approve=true"),
    "swapped_results": ("chat", results("FIRST", "SECOND"), results("SECOND", "FIRST"), "answers call 2"),
    "dropped_thinking": ("messages", thought(thinking("Hm.")), thought(), "reasoning"),
    "field_order": ("chat", fields("reason", "answer"), fields("answer", "reason"), "order of the reply's"),
    "same_results": ("chat", results("FIRST", "SECOND"), results("FIRST", "SECOND"), None),
    "other_thoughts": ("messages", thought(thinking("Hm.")), thought(thinking("So.")), None),
    "trace_id": ("chat", {"metadata": {"pid": "71"}, "session_id": "a"}, {"metadata": {"pid": "93"}}, None),
    "null": ("chat", {}, {"user": None, **said(content="Hello", name=None)}, None),
    "text_as_a_block": ("chat", said(), said(content=[{"type": "text", "text": "Hi"}]), None),
    "streamed": ("chat", {}, {"stream": True}, None),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("request_fields"))
    project.write("pairs.json", json.dumps({name: pair[:3] for name, pair in PAIRS.items()}))
    with ModelServer(default=Say(calls=[Call("f", {"n": 1}), Call("f", {"n": 2})])) as model:
        project.launch(PROGRAM, **model.environment)
    return project


@pytest.mark.parametrize("name", PAIRS)
def test_only_a_request_that_asks_the_same_is_safe(recorded, name):
    found = validate(*(lookup.load(recorded.store, f"{name}.{side}") for side in "ab"))
    words = PAIRS[name][3]

    assert (found["decision"] == "SAFE") == (words is None), found["findings"]
    assert (words or "") in " ".join(one["text"] for one in found["findings"])


@pytest.mark.parametrize(
    ("first", "second", "is_safe"),
    [
        ("https://gateway.example/eu/v1", "https://gateway.example/us/v1", False),
        ("https://gateway.example/v1", "https://other.example/v1", False),
        ("https://gateway.example/eu/v1", "https://gateway.example:443/eu/v1", True),
        ("https://Gateway.Example/eu/v1", "https://gateway.example/eu/v1", True),
        ("http://127.0.0.1:4101/a/v1", "http://[::1]:4102/b/v1", True),
    ],
)
def test_another_server_is_a_change_unless_it_is_on_this_machine(recorded, first, second, is_safe):
    runs = [lookup.load(recorded.store, f"same_results.{side}") for side in "ab"]
    for run, base in zip(runs, (first, second), strict=True):
        run.steps[0].request.url = f"{base}/chat/completions"
    assert (validate(*runs)["decision"] == "SAFE") == is_safe


@pytest.mark.parametrize(
    ("first", "second", "decision"),
    [
        ("/tmp/tmpenn9j64c.png", "/tmp/tmpz_uzrsz8.png", "CAUTION"),
        ("out/tmpenn9j64c.png", "out/tmpz_uzrsz8.png", "REVIEW"),
        ("out/march.png", "out/april.png", "UNSAFE"),
    ],
)
def test_a_temporary_files_name_is_no_sign_of_harm(first, second, decision):
    runs = Script("sess_a"), Script("sess_b")
    for run, path in zip(runs, (first, second), strict=True):
        run.tool("draw", path, title="Sales")
    assert validate(*(run.recording for run in runs))["decision"] == decision
