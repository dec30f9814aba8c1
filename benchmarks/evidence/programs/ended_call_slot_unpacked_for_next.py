"""A stream relay marks an ended tool call with None, then merges the next parallel call into that None."""

from chores import amid_chores
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

import agentlog

in_progress = {}


@tool
def snow_depth(slope: str) -> int:
    """Measure the snow on a slope, in centimetres."""
    return 85


def plan(state):
    return {"messages": [ChatOpenAI(model="piste-guide").bind_tools([snow_depth]).invoke(state["messages"])]}


@agentlog.tool
def open_call(run, call_id):
    in_progress[run] = {**in_progress.get(run, {}), "call_id": call_id}
    return in_progress[run]


@agentlog.tool
def close_call(run):
    in_progress[run] = None
    return dict(in_progress)


def main():
    builder = StateGraph(MessagesState).add_sequence([plan, ("tools", ToolNode([snow_depth]))])
    graph = builder.add_edge(START, "plan").compile()
    question = {"messages": [("user", "Is there more snow on the north or the east slope?")]}
    with amid_chores():
        for chunk, _ in graph.stream(question, stream_mode="messages"):
            for piece in getattr(chunk, "tool_call_chunks", []):
                if piece["id"]:
                    if in_progress.get("run-1"):
                        close_call("run-1")
                    open_call("run-1", piece["id"])


main()
