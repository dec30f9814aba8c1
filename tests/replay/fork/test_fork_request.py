import pytest

from agentlog.replay.fork.fork_request import Call, Edit, ForkError, edited
from agentlog.wire.chat import CHAT
from agentlog.wire.formats import read_request
from agentlog.wire.gen_ai import GEN_AI
from agentlog.wire.messages import MESSAGES
from agentlog.wire.responses import RESPONSES

HI = {"role": "user", "content": "Hi"}
CACHED = {"type": "text", "text": "Old.", "cache_control": {"type": "ephemeral"}}


def test_settings_go_into_objects_and_null_removes_one():
    body = {"model": "m", "messages": [HI], "seed": 1, "reasoning": {"effort": "low", "summary": "auto"}}
    new = edited(Call(CHAT, body), Edit(settings={"seed": None, "reasoning.effort": "high", "a.b": None}))
    assert new.body == {"model": "m", "messages": [HI], "reasoning": {"effort": "high", "summary": "auto"}}
    assert body["reasoning"]["effort"] == "low"


def test_a_field_that_an_edited_request_leaves_out_stays_and_is_named():
    new = edited(Call(CHAT, {"model": "m", "messages": [], "seed": 1}), Edit([HI], {"model": "n"}))
    assert new.body == {"model": "n", "messages": [HI], "seed": 1}
    assert new.caveats == ("kept as recorded: seed (--set NAME=null removes one)",)


def test_a_first_system_message_becomes_anthropics_field():
    new = edited(Call(MESSAGES, {"system": "Old."}), Edit([{"role": "system", "content": "New."}, HI]))
    assert new.body == {"system": "New.", "messages": [HI]}


@pytest.mark.parametrize(
    ("system", "sent"),
    [
        (None, "New."),
        ("Old.", "Old.\n\nNew."),
        ([CACHED], [CACHED, {"type": "text", "text": "New."}]),
    ],
)
def test_a_system_message_that_is_added_joins_anthropics_field(system, sent):
    call, new = Call(MESSAGES, {"system": system, "messages": [HI]}), {"role": "system", "content": "New."}
    for edit in (Edit([HI, new]), Edit([new, HI], keeps_system=True)):
        assert edited(call, edit).body == {"system": sent, "messages": [HI]}


@pytest.mark.parametrize(("provider", "form"), [("openai", CHAT), ("anthropic", MESSAGES)])
def test_a_reported_call_keeps_its_tools_and_settings(provider, form):
    parts = {
        "user": {"type": "text", "content": "Weather?"},
        "assistant": {"type": "tool_call", "id": "c1", "name": "weather", "arguments": {"city": "Oslo"}},
        "tool": {"type": "tool_call_response", "id": "c1", "response": "rain"},
    }
    body = {
        "model": "m",
        "system_instructions": [{"type": "text", "content": "Be brief."}],
        "messages": [{"role": role, "parts": [part]} for role, part in parts.items()],
        "tools": [{"type": "function", "name": "weather", "parameters": {"type": "object"}}],
        "temperature": 0,
        "max_tokens": 9,
        "stop_sequences": ["END"],
    }
    new = edited(Call(GEN_AI, body, provider=provider), Edit())
    before, after = read_request(GEN_AI.name, body), read_request(form.name, new.body)
    assert new.form is form
    for name in ("system", "tool_calls", "tool_results", "tools", "settings"):
        assert getattr(after, name) == getattr(before, name)


@pytest.mark.parametrize(
    ("form", "body", "reason"),
    [
        (RESPONSES, {"conversation": "conv_1"}, "--set conversation=null"),
        (GEN_AI, {}, "its messages were not recorded"),
        (GEN_AI, {"messages": [{"role": "user", "parts": [{"type": "blob", "content": "AA=="}]}]}, "no form"),
    ],
)
def test_what_cannot_be_resent_is_refused_with_the_reason(form, body, reason):
    with pytest.raises(ForkError, match=reason):
        edited(Call(form, {"model": "m", **body}), Edit())
