"""Nothing raises: a thread keeps its last structured answer, which ends the next turn before its retry."""

from chores import chores
from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain.agents.structured_output import ToolStrategy
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

THREAD = {"configurable": {"thread_id": "counter-2"}}


class Label(BaseModel):
    town: str
    kilos: int


def main():
    answered = {}

    @before_model(can_jump_to=["end"])
    def stop_if_answered(state, runtime):
        if state["messages"][-1].type == "tool" and answered:
            return {"jump_to": "end", **answered}
        return None

    agent = create_agent(
        ChatOpenAI(model="label-printer"),
        response_format=ToolStrategy(Label),
        middleware=[stop_if_answered],
        checkpointer=InMemorySaver(),
    )
    for parcel in ("Four kilos to Tromso.", "Now a dozen kilos to Cadiz."):
        chores()
        label = agent.invoke({"messages": [("user", parcel)]}, THREAD)["structured_response"]
        answered["structured_response"] = label
    chores()
    print(label.town, label.kilos)


main()
