"""A handoff tool passes up its own result alone, so the next agent's history has a result with no call."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command


def assign_to_valuer(task: str, runtime: ToolRuntime) -> Command:
    """Give a task to the valuer."""
    receipt = ToolMessage(f"Assigned: {task}", tool_call_id=runtime.tool_call_id)
    return Command(graph=Command.PARENT, goto="valuer", update={"messages": [receipt]})


def past_sales(maker: str) -> list[int]:
    """What a maker's pieces have fetched."""
    return [380, 420, 460]


def main():
    reception = create_agent(ChatOpenAI(model="auction-reception"), [assign_to_valuer])
    valuer = create_agent(ChatOpenAI(model="clock-valuer"), [past_sales])
    graph = StateGraph(MessagesState).add_node("reception", reception).add_node("valuer", valuer)
    house = graph.add_edge(START, "reception").compile()
    with amid_chores():
        state = house.invoke({"messages": [("user", "What is my Lenzkirch wall clock worth?")]})
        print(state["messages"][-1].text)


main()
