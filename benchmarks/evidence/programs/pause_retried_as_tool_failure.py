"""A retry middleware takes a tool's pause for an error, so nobody is asked for approval."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain.messages import ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import interrupt


def drain_pond(pond: str) -> str:
    """Drain a pond, once the keeper agrees."""
    return "drained" if interrupt(f"May {pond} be drained?") == "yes" else "left full"


@wrap_tool_call
def try_thrice(request, handler):
    for _ in range(3):
        try:
            return handler(request)
        except Exception as error:
            reason = type(error).__name__
    return ToolMessage(f"Gave up after 3 tries: {reason}", tool_call_id=request.tool_call["id"])


def main():
    model = ChatOpenAI(model="fishery-hand")
    agent = create_agent(model, [drain_pond], middleware=[try_thrice], checkpointer=InMemorySaver())
    with amid_chores():
        state = agent.invoke(
            {"messages": [("user", "Drain Heron Pool.")]}, {"configurable": {"thread_id": "7"}}
        )
    print(state["__interrupt__"][0].value)


main()
