"""A reviewer edits a call, nothing tells the model so, and it asks again for what it first wanted."""

from chores import chores
from langchain.agents import create_agent
from langchain.agents.middleware import after_model
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt


def order_flour(sacks: int) -> str:
    """Order flour from the mill."""
    return f"ordered {sacks} sacks"


@after_model
def review_order(state, runtime):
    reply = state["messages"][-1]
    if not reply.tool_calls:
        return None
    calls = [{**each, "args": interrupt(each["args"])} for each in reply.tool_calls]
    return {"messages": [reply.model_copy(update={"tool_calls": calls})]}


def main():
    agent = create_agent(
        ChatOpenAI(model="bakery-buyer"),
        [order_flour],
        middleware=[review_order],
        checkpointer=InMemorySaver(),
    )
    thread = {"configurable": {"thread_id": "monday"}}
    chores()
    agent.invoke({"messages": [("user", "Order 64 sacks of flour.")]}, thread)
    state = agent.invoke(Command(resume={"sacks": 36}), thread)
    chores()
    if "__interrupt__" in state:
        raise RuntimeError("the order was reviewed, and the agent waits for a review again")
    print(state["messages"][-1].content)


main()
