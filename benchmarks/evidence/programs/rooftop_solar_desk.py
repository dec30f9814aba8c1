"""A supervisor passes a householder's questions to an agent that reads the meters."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.messages import SystemMessage
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command


@tool
def panel_yield(month: str) -> dict:
    """What the roof made in a month."""
    return {"month": month, "kwh": 412}


@tool
def pass_to_meters() -> str:
    """Pass the question to the agent that reads the meters."""
    return "Passed on."


def front_desk(state):
    model = ChatOpenAI(model="solar-supervisor").bind_tools([pass_to_meters])
    reply = model.invoke([SystemMessage("Use the meter agent for figures."), *state["messages"]])
    if reply.tool_calls:
        return Command(
            goto="meters", update={"messages": [reply, pass_to_meters.invoke(reply.tool_calls[0])]}
        )
    return Command(goto=END, update={"messages": [reply]})


def main():
    meters = create_agent(ChatOpenAI(model="meter-reader"), [panel_yield], name="meters")
    graph = StateGraph(MessagesState).add_node(front_desk).add_node("meters", meters)
    graph.add_edge(START, "front_desk").add_edge("meters", "front_desk")
    with amid_chores():
        state = graph.compile().invoke({"messages": [("user", "How much did my roof make in June?")]})
    print(state["messages"][-1].text)


main()
