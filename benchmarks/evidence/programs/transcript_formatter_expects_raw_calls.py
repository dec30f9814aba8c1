"""An evaluation formats a graph's tool calls from a field that they are no longer kept in."""

from chores import amid_chores
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

import agentlog


@tool
def bin_day(street: str) -> str:
    """Look up the day on which a street's bins are emptied."""
    return "Thursday"


def respond(state):
    return {"messages": [ChatOpenAI(model="council-desk").bind_tools([bin_day]).invoke(state["messages"])]}


@agentlog.tool
def format_transcript(messages):
    lines = []
    for place, message in enumerate(messages):
        if message["type"] == "tool":
            asked = messages[place - 1]["additional_kwargs"].get("tool_calls", [])[0]
            lines.append(f"{asked['function']['name']} gave {message['content']}")
        elif message["content"]:
            lines.append(f"{message['type']}: {message['content']}")
    return "\n".join(lines)


def main():
    builder = StateGraph(MessagesState).add_node(respond).add_node("tools", ToolNode([bin_day]))
    builder.add_edge(START, "respond").add_edge("tools", "respond")
    graph = builder.add_conditional_edges("respond", tools_condition).compile()
    with amid_chores():
        chats = [graph.invoke({"messages": [text]}) for text in ("Hello", "When is bin day in Mill Lane?")]
        for chat in chats:
            kept = {"type", "content", "additional_kwargs", "tool_calls"}
            transcript = format_transcript([each.model_dump(include=kept) for each in chat["messages"]])
            print(ChatOpenAI(model="chat-grader").invoke(f"Grade from 1 to 5:\n{transcript}").content)


main()
