import hashlib
import json

import pytest

from agentlog.views.model_call import model_call
from tests.model_server import ModelServer, call
from tests.programs import Project

PROGRAM = """
    import agentlog, anthropic
    send = anthropic.Anthropic().messages.create
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cGl4ZWxz"}}
    history = [{"role": "user", "content": [{"type": "text", "text": "What is\\x1b[2J\\nReply"}, image]}]
    tools = [{"name": "zoom", "description": "Looks closer.", "input_schema": {"type": "object"}}]
    with agentlog.session("viewer"):
        reply = send(model="m", max_tokens=50, system="Be brief.\\nBe kind.", messages=history, tools=tools)
        send(model="m", max_tokens=50, messages=[{"role": "user", "content": "Another conversation."}])
        result = {"type": "tool_result", "tool_use_id": reply.content[0].id, "content": "a heron"}
        history += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]
        send(model="m", max_tokens=90, system="Be brief.\\nBe exact.", messages=history)
    agentlog.tool(lambda: None, name="own")()
"""


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("show"))
    with ModelServer(call("zoom", by=2), "Hello.", "A heron.") as model:
        project.launch(PROGRAM, **model.environment)
    return project


def test_a_call_is_shown_as_the_model_saw_it(recorded):
    shown = recorded.agentlog("show", "latest", "viewer:1").stdout
    assert shown.partition("\n\n")[2].splitlines() == [
        "Request to m",
        "  system:",
        "    | Be brief.",
        "    | Be kind.",
        "  [0] user:",
        "    | What is\\u001b[2J",
        "    | Reply",
        f"    | [image/png, 6 bytes, sha256:{hashlib.sha256(b'pixels').hexdigest()[:16]}]",
        "  tool zoom:",
        "    | Looks closer.",
        '    schema {"type":"object"}',
        "  settings: max_tokens=50",
        "",
        "Reply (tool_use)",
        '    calls zoom({"by":2}) as call_1_1',
    ]


def test_changes_are_since_the_call_before_in_the_same_conversation(recorded):
    child = list(recorded.recording.sessions)[1]
    shown = json.loads(recorded.agentlog("show", "latest", f"{child}:4", "--json").stdout)
    assert shown["reply"][0]["parts"] == [{"type": "text", "content": "A heron."}]
    assert shown["changes"] == {
        "since": {"step": 1, "session": child},
        "system": {"change": "edited", "diff": ["-Be kind.", "+Be exact."]},
        "messages": [
            {"change": "added", "index": 1, "role": "assistant", "text": 'zoom({"by":2})'},
            {"change": "added", "index": 2, "role": "user", "text": "a heron"},
        ],
        "tools": [{"change": "removed", "name": "zoom"}],
        "settings": {"max_tokens": {"was": 50, "now": 90}},
    }
    assert "  removed the tool zoom\n  max_tokens: 50 → 90" in recorded.agentlog("show", "viewer", "4").stdout


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("veiwer:1", 'did you mean "viewer"?'),
        ("viewer:9", "the nearest is 4"),
        ("two", '"two" is not a step'),
    ],
)
def test_an_unknown_step_gets_one_line(recorded, step, cause):
    (line,) = recorded.agentlog("show", "latest", step, exits=2).stderr.splitlines()
    assert cause in line


def test_a_reminder_among_the_messages_is_one_added_message(project, model):
    source = """
        import openai
        send, history = openai.OpenAI().chat.completions.create, [{"role": "system", "content": "Be brief."}]
        for turn in range(3):
            history += [{"role": "user", "content": "Go on."}, {"role": "system", "content": "Remember."}]
            reply = send(model="m", messages=history).choices[0].message.content
            history.append({"role": "assistant", "content": reply})
    """
    project.launch(source, **model.environment)
    run = project.recording
    changes = model_call(run.steps[-1], run)["changes"]
    assert "system" not in changes
    told = [(each["change"], each["index"], each["role"]) for each in changes["messages"]]
    assert told == [("added", 6, "assistant"), ("added", 7, "user"), ("added", 8, "system")]
