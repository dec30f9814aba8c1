"""A worker's draft is not handed back to its supervisor, and is gone when the worker is next asked."""

from chores import amid_chores
from langchain.agents import AgentState, create_agent
from langchain.messages import ToolMessage
from langchain.tools import ToolRuntime, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command


class Shop(AgentState):
    draft: dict


@tool
def draft_bouquet(flower: str, stems: int, runtime: ToolRuntime) -> Command:
    """Start an order."""
    note = ToolMessage("drafted", tool_call_id=runtime.tool_call_id)
    return Command(update={"draft": {"flower": flower, "stems": stems}, "messages": [note]})


@tool
def place_bouquet(runtime: ToolRuntime) -> str:
    """Send the drafted order."""
    draft = runtime.state.get("draft", {})
    return f"{draft['stems']} stems of {draft['flower']} ordered"


def order_desk(state: Shop):
    worker = create_agent(ChatOpenAI(model="florist"), [draft_bouquet, place_bouquet], state_schema=Shop)
    return {"messages": worker.invoke(state)["messages"]}


def main():
    graph = StateGraph(Shop).add_node(order_desk).add_edge(START, "order_desk").compile(InMemorySaver())
    with amid_chores():
        for words in ("Fifteen freesias, please.", "Yes, send it."):
            state = graph.invoke({"messages": [("user", words)]}, {"configurable": {"thread_id": "ada"}})
    print(state["messages"][-1].content)


main()
