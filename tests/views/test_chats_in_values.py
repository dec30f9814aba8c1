"""Lists of messages in a graph's state, a tool's result or a local."""

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from agentlog.values import capture
from tests.views.recordings import Script, error, lines_of

NODE = {"framework": "langchain", "kind": "node"}


def chat(turns):
    return [
        {"role": role, "content": f"Words of the {role} in turn {turn}, which go on for a while."}
        for turn in range(turns)
        for role in ("user", "assistant")
    ]


def test_each_node_of_a_graph_does_not_print_the_whole_chat_again():
    script = Script()
    for turns in range(2, 7):
        script.step(
            "span", f"check_{turns}", {"input": {"messages": chat(turns), "tries": turns}}, fields=NODE
        )

    assert script.context().count("user in turn 0") == 0
    last = lines_of(script.context(), "span")[-1]["args"]["input"]["v"]
    assert last == {
        "messages": {"chat": ["… 11 earlier", f"assistant: {chat(6)[-1]['content']}"]},
        "tries": 6,
    }


def test_a_node_shows_what_it_added_and_counts_what_it_kept():
    script, summary = Script(), {"role": "user", "content": "So far: two hives were weighed."}
    script.step("span", "shorten", {"input": chat(6)}, result=capture([summary, *chat(6)[-3:]]), fields=NODE)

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


def test_a_node_that_reorders_the_chat_is_not_said_to_have_kept_it():
    script = Script()
    script.step("span", "flip", {"input": chat(2)}, result=capture(chat(2)[::-1]), fields=NODE)

    assert lines_of(script.context(), "span")[0]["result"]["chat"][-1].startswith(
        "user: Words of the user in turn 0"
    )


@pytest.mark.parametrize(
    ("item", "shown"), [(None, "NoneType"), ({"role": "user", "content": "", "due": 7}, "due")]
)
def test_a_list_with_more_than_messages_shows_what_is_odd_in_it(item, shown):
    script = Script()
    script.fail(error(values={"messages": [*chat(20), item, *chat(1)]}))

    assert shown in str(lines_of(script.context(500), "error")[0]["locals"]["messages"]["odd"])


def test_a_turn_that_only_calls_a_tool_is_not_odd():
    script = Script()
    messages = [*chat(4), {"role": "assistant", "content": "", "tool_calls": [CALL]}, *chat(1)]
    script.step("span", "graph", result=capture({"messages": messages}), fields=NODE)
    script.tool("load_chat", messages)

    assert [line.get("odd") for line in lines_of(script.context())][:2] == [None, None]


def test_a_part_of_a_graphs_state_is_printed_once():
    script, sources = Script(), [{"url": f"https://tides.example/{page}", "page": page} for page in range(3)]
    for turn, node in enumerate(("outline", "draft", "edit")):
        script.step("span", node, {"input": {"sources": sources, "turn": turn}}, fields=NODE)

    states = [line["args"]["input"]["v"] for line in lines_of(script.context(), "span")]
    assert [state["sources"] for state in states] == [sources, "(as in step 1)", "(as in step 1)"]


def test_a_call_that_langchain_also_keeps_as_a_block_is_told_once():
    block = {"type": "tool_use", "id": "t1", "name": "balance", "input": {"account": "K-1"}}
    asked = AIMessage([block], tool_calls=[{"id": "t1", "name": "balance", "args": block["input"]}])
    script = Script()
    script.step("span", "model", {"input": {"messages": [*chat(3), asked]}}, fields=NODE)
    assert script.context().count("balance(") == 1
