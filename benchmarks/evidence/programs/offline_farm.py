"""A remote agent is down, its error goes back as text, and the supervisor asks again until the limit."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI


def ask_farm(farm: str) -> str:
    """Ask a farm's agent for its yield."""
    if farm == "huila":
        return "Request failed: no responders on topic farms.huila"
    return "5200 lb"


def main():
    agent = create_agent(ChatOpenAI(model="exchange"), [ask_farm])
    with amid_chores():
        state = agent.invoke(
            {"messages": [("user", "Total the yield of both farms.")]}, {"recursion_limit": 14}
        )
    print(state["messages"][-1].content)


main()
