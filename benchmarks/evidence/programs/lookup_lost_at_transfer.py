"""A handoff comes in one reply with another call, whose result never reaches the next agent's history."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command


def find_sleeper(city: str) -> str:
    """Find a night train."""
    return "NJ 466 leaves at 21:27"


def pass_to_bikes(runtime: ToolRuntime) -> Command:
    """Hand the traveller to the bicycle desk."""
    note = ToolMessage("Handed over.", tool_call_id=runtime.tool_call_id)
    return Command(
        graph=Command.PARENT, goto="bikes", update={"messages": [*runtime.state["messages"], note]}
    )


def main():
    trains = create_agent(ChatOpenAI(model="train-desk"), [find_sleeper, pass_to_bikes])
    bikes = create_agent(ChatOpenAI(model="bike-desk"))
    graph = StateGraph(MessagesState).add_node("trains", trains).add_node("bikes", bikes)
    office = graph.add_edge(START, "trains").compile()
    with amid_chores():
        state = office.invoke({"messages": [("user", "A night train to Zurich, and a bicycle there.")]})
        print(state["messages"][-1].text)


main()
