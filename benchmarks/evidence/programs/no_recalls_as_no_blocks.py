"""A tool's empty list is sent as a list of no content blocks, and the provider takes only a text."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

RECALLS = {"Kestrel": [{"part": "brake hose", "year": 2027}], "Plover": []}


def open_recalls(van: str) -> list[dict]:
    """List the recalls of a van."""
    return RECALLS[van]


def main():
    agent = create_agent(ChatOpenAI(model="garage-clerk"), [open_recalls])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Is the Kestrel or the Plover recalled?")]})
        print(state["messages"][-1].content)


main()
