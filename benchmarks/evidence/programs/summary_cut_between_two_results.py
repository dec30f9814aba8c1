"""A summary replaces the older messages, and its cut falls between two results of one turn's calls."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain.messages import HumanMessage, RemoveMessage
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph.message import REMOVE_ALL_MESSAGES

KEEP = 3


@tool
def hive_weight(hive: str) -> str:
    """Weigh a hive."""
    return f"{hive} weighs { {'Clover': 38, 'Heather': 44, 'Linden': 29}[hive] } kg"


@before_model
def shorten(state, runtime):
    messages = state["messages"]
    if len(messages) < 6:
        return None
    older = "\n".join(each.text for each in messages[:-KEEP])
    summary = ChatOpenAI(model="note-taker").invoke(f"Summarise:\n{older}").text
    return {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), HumanMessage(summary), *messages[-KEEP:]]}


def main():
    model = ChatOpenAI(model="apiarist", use_responses_api=True)
    agent = create_agent(model, [hive_weight], middleware=[shorten])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Which hive is the lightest?")]})
    print(state["messages"][-1].text)


main()
