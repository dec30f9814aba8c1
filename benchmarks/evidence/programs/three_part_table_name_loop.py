"""A warehouse refuses a table's long name, and the agent sends the same query until the graph's limit."""

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


def warehouse_tables() -> list[str]:
    """List the tables."""
    return ["hires"]


def query_warehouse(sql: str) -> str:
    """Run a query."""
    table = sql.split(" FROM ")[1].split()[0]
    if "." in table:
        return f"[NAMESPACE_TOO_DEEP] this catalog takes a bare table name, not {table}"
    return "5120"


TOOLS = [warehouse_tables, query_warehouse]


def write_query(state):
    return {"messages": ChatOpenAI(model="hire-analyst").bind_tools(TOOLS).invoke(state["messages"])}


def main():
    graph = StateGraph(MessagesState).add_node(write_query).add_node("tools", ToolNode(TOOLS))
    graph.add_edge(START, "write_query").add_edge("tools", "write_query")
    app = graph.add_conditional_edges("write_query", tools_condition).compile()
    with amid_chores():
        state = app.invoke({"messages": [("user", "How many bikes were hired?")]}, {"recursion_limit": 16})
    print(state["messages"][-1].content)


main()
