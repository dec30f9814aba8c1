"""A model promises to correct a parameter's name and sends the same one again, until the graph's limit."""

from chores import amid_chores
from langchain_core.tools import StructuredTool, ToolException
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

SCHEMA = {"type": "object", "properties": {"routePrefix": {"type": "string"}}, "required": ["routePrefix"]}


def ask_server(**arguments):
    if "routePrefix" not in arguments:
        raise ToolException("bad arguments: routePrefix must be given")
    return "N4, N9"


list_routes = StructuredTool.from_function(
    ask_server, name="list_routes", description="List bus routes.", args_schema=SCHEMA
)


def plan(state):
    return {"messages": ChatOpenAI(model="bus-guide").bind_tools([list_routes]).invoke(state["messages"])}


def main():
    graph = (
        StateGraph(MessagesState).add_node(plan).add_node(ToolNode([list_routes], handle_tool_errors=True))
    )
    graph.add_edge(START, "plan").add_conditional_edges("plan", tools_condition).add_edge("tools", "plan")
    with amid_chores():
        state = graph.compile().invoke({"messages": "Which night buses run?"}, {"recursion_limit": 12})
        print(state["messages"][-1].content)


main()
