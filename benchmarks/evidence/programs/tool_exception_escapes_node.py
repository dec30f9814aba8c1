"""A graph that answers questions about a left-luggage office."""

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

LOCKERS = {"B-07": "a blue rucksack", "B-12": "a cello case"}


def locker_contents(locker: str) -> str:
    """Say what a locker holds."""
    if locker not in LOCKERS:
        raise ValueError(f"no locker is marked {locker}; marks are a letter, a dash and two digits")
    return LOCKERS[locker]


def attend(state):
    model = ChatOpenAI(model="luggage-clerk").bind_tools([locker_contents])
    return {"messages": [model.invoke(state["messages"])]}


def main():
    graph = StateGraph(MessagesState).add_node(attend).add_node("tools", ToolNode([locker_contents]))
    graph.add_edge(START, "attend").add_conditional_edges("attend", tools_condition)
    graph.add_edge("tools", "attend")
    with amid_chores():
        state = graph.compile().invoke({"messages": [("user", "What is in locker seven of row B?")]})
        print(state["messages"][-1].content)


main()
