"""A reviewer lets a paused graph go on without a remark, and resuming with None breaks the graph's loop."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from agentlog import tool


class Notice(TypedDict, total=False):
    subject: str
    text: str
    remark: str | None


def write_notice(state):
    return {"text": ChatOpenAI(model="notice-writer").invoke(f"Tell tenants: {state['subject']}").content}


def await_caretaker(state):
    return {"remark": interrupt(state["text"])}


@tool
def caretaker_remark(form):
    return form["remark"].strip() or None


def main():
    builder = StateGraph(Notice).add_sequence([write_notice, await_caretaker]).add_edge(START, "write_notice")
    graph = builder.compile(checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "block-c"}}
    with amid_chores():
        graph.invoke({"subject": "no water on Friday morning"}, config)
        remark = caretaker_remark({"button": "continue", "remark": ""})
        print(graph.invoke(Command(resume=remark), config)["text"])


main()
