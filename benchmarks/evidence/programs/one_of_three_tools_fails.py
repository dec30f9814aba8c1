"""One of three tools that are called at once is refused by its service, and the whole graph stops."""

from chores import amid_chores
from langchain_core.tools import ToolException, tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


@tool
def turbine_details(turbine: str) -> dict:
    """Say what and where a turbine is."""
    return {"site": "Skarv Bank", "kind": "prototype"}


@tool
def last_service(turbine: str) -> str:
    """Say when it was last serviced."""
    return "2030-11-18"


@tool
def output_history(turbine: str) -> list:
    """Give its output by month."""
    raise ToolException("HTTP 400: prototypes keep no output history")


TOOLS = [turbine_details, last_service, output_history]


def think(state):
    return {"messages": [ChatOpenAI(model="fleet-analyst").bind_tools(TOOLS).invoke(state["messages"])]}


def main():
    graph = StateGraph(MessagesState).add_node(think).add_node(ToolNode(TOOLS))
    graph.add_edge(START, "think").add_conditional_edges("think", tools_condition).add_edge("tools", "think")
    with amid_chores():
        state = graph.compile().invoke({"messages": [("user", "Sum up turbine WT-31.")]})
    print(state["messages"][-1].content)


main()
