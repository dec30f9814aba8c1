"""A search tool takes an optional field of the service's answer for granted."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from agentlog import tool

ANSWERS = {
    "Lake Bled": {"panel": {"title": "Lake Bled", "description": "A lake with an island."}, "hits": []},
    "Lake Jasna": {"panel": {"title": "Lake Jasna", "kind": "reservoir"}, "hits": ["Two linked pools."]},
}


@tool
def search_service(words):
    return ANSWERS[words]


def look_up_place(place: str) -> str:
    """Search the web for a place."""
    answer = search_service(place)
    if "panel" in answer:
        return answer["panel"]["description"]
    return " ".join(answer["hits"])


def main():
    agent = create_agent(ChatOpenAI(model="lake-guide"), [look_up_place])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Compare Lake Bled with Lake Jasna.")]})
    print(state["messages"][-1].content)


main()
