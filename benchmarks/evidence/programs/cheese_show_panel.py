"""A show's steward has each entry marked by a judging agent."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain.messages import ToolMessage
from langchain.tools import ToolRuntime, tool
from langchain_openai import ChatOpenAI
from langgraph.types import Command
from pydantic import BaseModel

MARKS = {"nettle gouda": 17, "ash log": 14}


class Card(BaseModel):
    entry: str
    points: int


judge = create_agent(ChatOpenAI(model="cheese-judge"), response_format=ToolStrategy(Card), name="judge")


@tool
def have_judged(entry: str, runtime: ToolRuntime) -> Command:
    """Have one entry marked."""
    outcome = judge.invoke({"messages": [("user", f"Mark the {entry} out of 20.")]})
    note = ToolMessage(outcome["messages"][-1].text, tool_call_id=runtime.tool_call_id)
    return Command(update={**outcome, "messages": [note]})


def main():
    steward = create_agent(ChatOpenAI(model="show-steward"), [have_judged], name="steward")
    with amid_chores():
        state = steward.invoke({"messages": [("user", f"Which is better: {' or '.join(MARKS)}?")]})
    print(state["messages"][-1].text)


main()
