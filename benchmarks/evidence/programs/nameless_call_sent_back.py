"""A call with no name and broken arguments gets a placeholder result, and the server refuses the history."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver


def kiln_log(kiln: str) -> str:
    """Read a kiln's log."""
    return "peak 1240 C"


def main():
    model = ChatOpenAI(model="kiln-minder")
    agent = create_agent(model, [kiln_log], checkpointer=InMemorySaver())
    with amid_chores():
        for words in ("How hot did the kilns get?", "Go on, please."):
            state = agent.invoke({"messages": [("user", words)]}, {"configurable": {"thread_id": "3"}})
    print(state["messages"][-1].content)


main()
