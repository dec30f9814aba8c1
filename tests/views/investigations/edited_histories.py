"""Requests that a provider refuses for their history, and lookups of what an earlier call wrote."""

import json
import operator
from typing import Annotated, TypedDict

from harness import OPENAI, Chat, adding_to, ask, complete, run_all
from langgraph.graph import START, StateGraph

import agentlog

CASES = []
QUESTION, NOTE = ({"role": "user", "content": text} for text in ("What is owed?", "Be brief."))
CALL = {"id": "call_7", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}
ASKED = {"role": "assistant", "tool_calls": [CALL]}
RESULT = {"role": "tool", "tool_call_id": "call_7", "content": "120"}
UNPAIRED = "Each tool call must be followed by its result."
add = adding_to(CASES)


def refused(messages, reason=UNPAIRED):
    complete({"status": 400, "message": reason}, messages=messages)


def loads(stored, change=list, reason=UNPAIRED):
    load_chat = agentlog.tool("load_chat")(lambda: stored)
    refused(change(load_chat()), reason)


add("loaded_without_the_call", loads, [QUESTION, RESULT, NOTE])
add("loaded_without_the_result", loads, [QUESTION, ASKED, NOTE])
add("loaded_out_of_order", loads, [QUESTION, RESULT, ASKED])
add("loaded_with_a_result_twice", loads, [QUESTION, ASKED, RESULT, RESULT])
add("loaded_whole_then_cut", loads, [QUESTION, ASKED, RESULT], lambda chat: chat[2:])
add("loaded_while_a_call_was_open", loads, [QUESTION, ASKED], lambda chat: [*chat, NOTE])
add("loaded_broken_and_refused_for_size", loads, [QUESTION, RESULT], list, "The context length is exceeded.")


@CASES.append
def passed_on_as_it_came(_):
    tidy = agentlog.tool("tidy")(lambda chat: chat)
    refused(tidy([QUESTION, RESULT]))


@CASES.append
def result_and_a_note_were_added(_):
    run_tools = agentlog.tool("run_tools")(lambda: [RESULT, NOTE])
    refused([QUESTION, *run_tools()])


@CASES.append
def note_that_the_caller_put_between(_):
    [note] = agentlog.tool("load_notes")(lambda: [NOTE])()
    refused([QUESTION, ASKED, note, RESULT])


@CASES.append
def broken_chat_that_was_not_sent(_):
    agentlog.tool("load_chat")(lambda: [NOTE, RESULT])()
    refused([QUESTION, RESULT])


@CASES.append
def note_between_and_refused_for_a_setting(_):
    refused([QUESTION, ASKED, NOTE, RESULT], "Unsupported parameter: temperature")


@CASES.append
def result_that_was_never_stored(_):
    asked = complete(ask()).choices[0].message.model_dump(exclude_none=True)
    loads([QUESTION, asked, NOTE])


add("call_that_the_model_got_wrong", refused, [QUESTION], "tool call validation failed: it lacks 'city'")


class State(TypedDict):
    messages: Annotated[list, operator.add]


@CASES.append
def node_speaks_before_the_result(_):
    nodes = {
        "model": lambda state: {"messages": [ASKED]},
        "remind": lambda state: {"messages": [NOTE]},
        "tools": lambda state: {"messages": [RESULT]},
        "again": lambda state: refused(state["messages"]),
    }
    graph = StateGraph(State).add_sequence(list(nodes.items())).add_edge(START, "model")
    graph.compile().invoke({"messages": [QUESTION]})


@agentlog.tool
def collect(job):
    return f"The cheapest skip for {job} costs 185."


@agentlog.tool
def describe(job):
    return f"A skip is wanted for {job}."


def reports_twice(job, reason):
    messages = [{"role": "assistant", "content": text} for text in (describe(job), collect(job))]
    turn = {"x-turn": json.dumps({"status": 400, "message": reason})}
    OPENAI.chat.completions.create(model="m", messages=messages, extra_headers=turn)


add("refused_for_its_roles", reports_twice, "rubble", "Two assistant messages cannot follow each other.")
add("refused_for_its_words", reports_twice, "soil", "The prompt was flagged.")


def reads(table):
    create_table = agentlog.tool("create_table")(lambda name: "created")
    read_rows = agentlog.tool("read_rows")(lambda name: {"count": 0, "rows": []})
    create_table("Ripeness")
    rows = read_rows(table)["rows"]
    print(rows[0])


add("read_after_a_write", reads, "Ripeness")
add("read_of_another_table", reads, "Colours")


@CASES.append
def none_after_a_write(_):
    agentlog.tool("save_user")(lambda name: "saved")("Ada Byron")
    user = agentlog.tool("get_user")(lambda name: None)("Ada Byron")
    print(user["email"])


@CASES.append
def none_after_a_log_line(_):
    agentlog.tool("log_event")(lambda name: None)("Ada Byron")
    user = agentlog.tool("get_user")(lambda name: None)("Ada Byron")
    print(user["email"])


def repeats(name):
    tool = agentlog.tool(name)(lambda customer: "Claim form, region and notes")
    history = [QUESTION]
    for _ in range(5):
        said, _, [(call_id, arguments)] = Chat().send(
            {"x-turn": json.dumps(ask(name=name))}, None, history, name
        )
        history += [*said, Chat().result(call_id, tool(**json.loads(arguments)))]
    raise RuntimeError("out of turns")


add("scrolls_and_sees_the_same", repeats, "scroll_down")
add("reads_the_same", repeats, "read_form")


@CASES.append
def stream_without_a_chunk(_):
    turn = {"x-turn": json.dumps({"stream": "data: [DONE]\n\n"})}
    chunks = list(
        OPENAI.chat.completions.create(model="m", messages=[QUESTION], stream=True, extra_headers=turn)
    )
    print(chunks[-1].choices)


run_all(CASES, [Chat])
