"""A gateway ends a sub-agent's stream before any chunk, and the error takes the whole run with it."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.tools import tool
from langchain_openai import ChatOpenAI


@tool
def fault_codes(van: str) -> list[str]:
    """Read a van's stored fault codes."""
    return ["P0302", "P0171"]


mechanic = create_agent(ChatOpenAI(model="mechanic", streaming=True), [fault_codes], name="workshop")


@tool
def ask_workshop(job: str) -> str:
    """Give a job to the workshop's agent."""
    return mechanic.invoke({"messages": [("user", job)]})["messages"][-1].text


def main():
    agent = create_agent(ChatOpenAI(model="fleet-manager"), [ask_workshop], name="fleet")
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Why does van 14 run rough?")]})
    print(state["messages"][-1].text)


main()
