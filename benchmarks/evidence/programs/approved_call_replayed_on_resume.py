"""A node asks for approval before each call, so the second resume runs the first call once more."""

from chores import amid_chores
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

queues = []


@tool
def create_queue(name: str) -> str:
    """Create a message queue."""
    if name in queues:
        raise ValueError(f"the queue {name} already exists")
    queues.append(name)
    return "created"


def propose(state):
    return {"messages": ChatOpenAI(model="broker-admin").bind_tools([create_queue]).invoke(state["messages"])}


def carry_out(state):
    results = []
    for each in state["messages"][-1].tool_calls:
        outcome = create_queue.invoke(each["args"]) if interrupt(each["args"]) == "yes" else "declined"
        results.append(ToolMessage(outcome, tool_call_id=each["id"]))
    return {"messages": results}


def main():
    graph = StateGraph(MessagesState).add_sequence([propose, carry_out]).add_edge(START, "propose")
    app = graph.compile(checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "setup"}}
    with amid_chores():
        state = app.invoke({"messages": [("user", "Set up queues for invoices and refunds.")]}, thread)
        while "__interrupt__" in state:
            state = app.invoke(Command(resume="yes"), thread)
    print(queues)


main()
