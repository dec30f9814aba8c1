"""Lists of messages in a graph's state, a tool's result or a local."""

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from agentlog.values import capture
from tests.views.recordings import Script, error, lines_of


def chat(turns):
    return [
        {"role": role, "content": f"Words of the {role} in turn {turn}, which go on for a while."}
        for turn in range(turns)
        for role in ("user", "assistant")
    ]


def test_each_node_of_a_graph_does_not_print_the_whole_chat_again():
    script = Script()
    for turns in range(2, 7):
        script.step("span", f"check_{turns}", {"input": {"messages": chat(turns), "tries": turns}})

    assert script.context().count("user in turn 0") == 0
    last = lines_of(script.context(), "span")[-1]["args"]["input"]["v"]
    assert last == {
        "messages": {"chat": ["… 11 earlier", f"assistant: {chat(6)[-1]['content']}"]},
        "tries": 6,
    }


def test_a_node_shows_what_it_added_and_counts_what_it_kept():
    script, summary = Script(), {"role": "user", "content": "So far: two hives were weighed."}
    script.step("span", "shorten", {"input": chat(6)}, result=capture([summary, *chat(6)[-3:]]))

    [line] = lines_of(script.context(), "span")
    assert line["result"] == {"t": "list", "chat": ["user: So far: two hives were weighed.", "… 3 as given"]}


LANGCHAIN = [
    *[HumanMessage("Which hive is the lightest of them all?")] * 40,
    AIMessage("", tool_calls=[{"name": "weigh", "args": {"hive": "Linden"}, "id": "call_1"}]),
    ToolMessage("29 kg", tool_call_id="call_1"),
]
CALL = {"id": "call_1", "function": {"name": "weigh", "arguments": '{"hive": "Linden"}'}}
OPENAI = [*chat(20), {"role": "assistant", "tool_calls": [CALL]}, {"role": "tool", "content": "29 kg"}]


@pytest.mark.parametrize("messages", [LANGCHAIN, OPENAI])
def test_a_long_chat_in_a_local_shows_its_end(messages):
    script = Script()
    script.fail(error(values={"messages": messages}))

    earlier, *said = lines_of(script.context(500), "error")[0]["locals"]["messages"]["chat"]
    assert said[-2:] == ['assistant: weigh({"hive":"Linden"})', "tool: 29 kg"]
    assert earlier == f"… {42 - len(said)} earlier"


def test_a_short_chat_in_a_local_keeps_its_keys():
    script = Script()
    script.fail(error(values={"messages": OPENAI[-2:]}))

    assert lines_of(script.context(), "error")[0]["locals"]["messages"]["v"] == OPENAI[-2:]


def test_records_with_a_role_that_are_no_messages_stay_records():
    script = Script()
    script.step("span", "audit", {"staff": [{"role": "user", "name": f"clerk {at}"} for at in range(3)]})

    assert lines_of(script.context(), "span")[0]["args"]["staff"]["v"][2] == {
        "role": "user",
        "name": "clerk 2",
    }
