"""The part of a history to be summed up has no user's message, so a stock phrase replaces the whole task."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain_core.messages import HumanMessage, RemoveMessage, trim_messages
from langchain_openai import ChatOpenAI
from langgraph.graph.message import REMOVE_ALL_MESSAGES

HIVES = {"north": 14, "south": 9, "east": 22}
LEDGERS = {"AP-5521": []}


def weigh_honey(hive: str) -> int:
    """Give a hive's yield in kilograms."""
    return HIVES[hive]


def enter_yield(ledger: str, kilograms: int) -> str:
    """Write a total into a ledger."""
    LEDGERS[ledger].append(kilograms)
    return "entered"


@before_model
def condense(state, runtime):
    if len(state["messages"]) < 7:
        return None
    old, recent = state["messages"][:-2], state["messages"][-2:]
    window = trim_messages(old, max_tokens=4, token_counter=len, strategy="last", start_on="human")
    summary = "Earlier turns could not be condensed."
    if window:
        summary = ChatOpenAI(model="condenser").invoke([*window, ("user", "Sum this up.")]).content
    return {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES), HumanMessage(summary), *recent]}


def main():
    agent = create_agent(ChatOpenAI(model="apiary-clerk"), [weigh_honey, enter_yield], middleware=[condense])
    with amid_chores():
        agent.invoke({"messages": [("user", "Weigh north, south and east; put the total in AP-5521.")]})
    print(LEDGERS)


main()
