"""An agent has its answer, but saves the same memory again and again until the graph's limit."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI


def retrieve(query: str) -> str:
    """Search the handbook."""
    return "Badges are renewed at reception."


def save_memory(memory: str) -> str:
    """Keep a fact about the user."""
    return memory


def main():
    agent = create_agent(
        ChatOpenAI(model="rag-agent"), [retrieve, save_memory], system_prompt="Always save memories."
    )
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Where do I renew my badge?")]}, {"recursion_limit": 14})
    print(state["messages"][-1].content)


main()
