"""A supervisor sends its researcher out again although the answer is in, until the recursion limit."""

from chores import amid_chores
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, MessagesState, StateGraph

ORDERS = "Reply 'more: QUERY' to have the web searched, or 'done: ANSWER'."


@tool
def search_web(query: str) -> str:
    """Search the web."""
    return "The Varde lighthouse was first lit in 1887."


def supervise(state):
    return {"messages": [ChatOpenAI(model="research-lead").invoke([("system", ORDERS), *state["messages"]])]}


def research(state):
    return {"messages": [("user", search_web.invoke(state["messages"][-1].text.removeprefix("more: ")))]}


def next_turn(state):
    return END if state["messages"][-1].text.startswith("done") else "research"


def main():
    graph = StateGraph(MessagesState).add_node(supervise).add_node(research)
    graph.add_edge(START, "supervise").add_edge("research", "supervise")
    team = graph.add_conditional_edges("supervise", next_turn).compile()
    with amid_chores():
        state = team.invoke({"messages": [("user", "How old is the Varde light?")]}, {"recursion_limit": 12})
        print(state["messages"][-1].text)


main()
