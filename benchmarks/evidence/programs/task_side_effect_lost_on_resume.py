"""A task fills a list that it was given. On resume it is not run again, and the new list stays empty."""

from chores import chores
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.types import Command, interrupt


@task
def gather_bid(roofer, bids):
    bids.append(int(ChatOpenAI(model="bid-reader").invoke(f"What does {roofer} ask, in pounds?").content))


@entrypoint(checkpointer=InMemorySaver())
def tender(roofers):
    bids = []
    for roofer in roofers:
        gather_bid(roofer, bids).result()
    if interrupt({"bids": list(bids)}) == "take the lowest":
        return min(bids)
    return None


def main():
    thread = {"configurable": {"thread_id": "roof"}}
    chores()
    tender.invoke(["Slate and Sons", "Ridgeway"], thread)
    chores()
    print(tender.invoke(Command(resume="take the lowest"), thread))


main()
