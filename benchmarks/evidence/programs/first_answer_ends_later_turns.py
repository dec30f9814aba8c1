"""Nothing raises: a thread keeps the first turn's answer, which ends each later turn after its tool."""

from chores import amid_chores, chores
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


class Chat(MessagesState):
    answer: str


@tool
def next_ferry(island: str) -> str:
    """Give the next sailing to an island."""
    return "16:35 from the north pier"


def think(state):
    reply = ChatOpenAI(model="harbour-clerk").bind_tools([next_ferry]).invoke(state["messages"])
    return {"messages": [reply]} | ({} if reply.tool_calls else {"answer": reply.text})


def after_tools(state):
    return END if state.get("answer") else "think"


def main():
    graph = StateGraph(Chat).add_node(think).add_node("tools", ToolNode([next_ferry]))
    graph.add_edge(START, "think").add_conditional_edges("think", tools_condition)
    app = graph.add_conditional_edges("tools", after_tools).compile(checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "kiosk"}}
    chores()
    app.invoke({"messages": [("user", "Good afternoon.")]}, config)
    with amid_chores():
        state = app.invoke({"messages": [("user", "When is the ferry to Gull Holm?")]}, config)
    print(state["answer"])


main()
