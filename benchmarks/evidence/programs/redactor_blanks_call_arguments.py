"""An agent that tracks parcels, with e-mail addresses kept out of its output."""

import re

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import after_model
from langchain_openai import ChatOpenAI


def track_parcel(waybill: str) -> str:
    """Say where a parcel is."""
    return f"{waybill} is at the Tartu depot"


def masked(value):
    if isinstance(value, str):
        return re.sub(r"\S+@\S+", "[address]", value)
    return type(value)()


@after_model
def redact(state, runtime):
    reply = state["messages"][-1]
    calls = [{**each, "args": masked(each["args"])} for each in reply.tool_calls]
    return {"messages": [reply.model_copy(update={"content": masked(reply.content), "tool_calls": calls})]}


def main():
    agent = create_agent(ChatOpenAI(model="parcel-desk"), [track_parcel], middleware=[redact])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Where is WB-40418?")]}, {"recursion_limit": 15})
        print(state["messages"][-1].content)


main()
