"""Three tools' updates are folded into one, and only the last tool's message is left."""

from chores import amid_chores
from langchain.messages import ToolMessage
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

LITRES = {"Bella": 23, "Mabel": 31, "Tansy": 27}


@tool
def milk_yield(cow: str) -> str:
    """Give a cow's yield."""
    return f"{cow} gave {LITRES[cow]} litres"


def plan_readings(state):
    return {"messages": ChatOpenAI(model="herd-keeper").bind_tools([milk_yield]).invoke(state["messages"])}


def take_readings(state):
    update = {}
    for asked in state["messages"][-1].tool_calls:
        message = ToolMessage(milk_yield.invoke(asked["args"]), tool_call_id=asked["id"])
        update |= Command(update={"messages": [message]}).update
    return update


def main():
    graph = StateGraph(MessagesState).add_sequence([plan_readings, take_readings])
    app = graph.add_edge(START, "plan_readings").compile()
    with amid_chores():
        updates = list(app.stream({"messages": [("user", "Yields of all cows?")]}, stream_mode="updates"))
    shown = {each.tool_call_id: each.content for each in updates[1]["take_readings"]["messages"]}
    print([shown[asked["id"]] for asked in updates[0]["plan_readings"]["messages"].tool_calls])


main()
