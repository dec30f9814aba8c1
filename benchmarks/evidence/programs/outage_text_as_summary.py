"""Nothing raises: a failed summary's error text replaces the history, and a guest's allergy is forgotten."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain_core.messages import HumanMessage, RemoveMessage, get_buffer_string
from langchain_openai import ChatOpenAI
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from openai import APIError

CHAT = [
    ("user", "One of my guests cannot eat walnuts."),
    ("assistant", "I will keep that in mind."),
    ("user", "We are nine at the table."),
    ("assistant", "Nine it is."),
    ("user", "Which cake shall I order?"),
]


@before_model
def shorten_chat(state, runtime):
    *older, newest = state["messages"]
    try:
        summary = ChatOpenAI(model="chat-shortener", max_retries=0).invoke(get_buffer_string(older)).text
    except APIError as error:
        summary = f"No summary: {error}"
    return {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), HumanMessage(f"So far: {summary}"), newest]}


def main():
    agent = create_agent(ChatOpenAI(model="party-caterer"), middleware=[shorten_chat])
    with amid_chores():
        print(agent.invoke({"messages": CHAT})["messages"][-1].text)


main()
