"""A search service leaves out its section of pages when nothing matches, and the agent's tool reads it."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from agentlog import tool

PAGES = ["Compost bins are emptied on Mondays.", "Glass goes to the bank on Mill Lane."]


@tool
def site_index(terms):
    found = [{"text": page} for page in PAGES if terms.lower() in page.lower()]
    return {"asked": terms, "took_ms": 31} | ({"sitePages": {"items": found}} if found else {})


def search_council(terms: str) -> str:
    """Search the council's site."""
    answer = site_index(terms)
    return " ".join(page["text"] for page in answer["sitePages"]["items"])


def main():
    agent = create_agent(ChatOpenAI(model="council-helper"), [search_council])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Where do glass and asbestos go?")]})
        print(state["messages"][-1].content)


main()
