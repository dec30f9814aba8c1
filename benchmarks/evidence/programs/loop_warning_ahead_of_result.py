"""A guard against loops puts its warning after the model's call, where the call's result has to stand."""

from collections import Counter

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import after_model
from langchain.messages import HumanMessage
from langchain.tools import tool
from langchain_openai import ChatOpenAI

asked = Counter()


@tool
def kiln_state(kiln: str) -> str:
    """Say what a kiln is doing."""
    return f"{kiln} is still cooling"


@after_model
def watch_repeats(state, runtime):
    calls = [f"{each['name']}{each['args']}" for each in state["messages"][-1].tool_calls]
    asked.update(calls)
    if any(asked[each] >= 3 for each in calls):
        return {"messages": [HumanMessage("You keep making the same call. Answer with what you have.")]}
    return None


def main():
    agent = create_agent(ChatOpenAI(model="potter"), [kiln_state], middleware=[watch_repeats])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "May I open the gas kiln?")]})
    print(state["messages"][-1].text)


main()
