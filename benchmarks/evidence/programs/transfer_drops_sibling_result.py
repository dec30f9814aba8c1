"""A transfer asked for beside an ordinary tool leaves the agent before that tool's result is kept."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.messages import ToolMessage
from langchain.tools import ToolRuntime, tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command


@tool
def reserve_kayak(day: str) -> str:
    """Reserve a kayak."""
    return f"kayak K-17 held for {day}"


@tool
def to_campsite(runtime: ToolRuntime) -> Command:
    """Pass the guest to the campsite's agent."""
    note = ToolMessage("passed on", tool_call_id=runtime.tool_call_id)
    messages = [*runtime.state["messages"], note]
    return Command(goto="campsite", graph=Command.PARENT, update={"messages": messages})


def main():
    boats = create_agent(ChatOpenAI(model="boat-hirer"), [reserve_kayak, to_campsite], name="boats")
    campsite = create_agent(ChatOpenAI(model="camp-warden"), name="campsite")
    graph = StateGraph(MessagesState).add_node("boats", boats).add_node("campsite", campsite)
    app = graph.add_edge(START, "boats").compile()
    with amid_chores():
        state = app.invoke({"messages": [("user", "A kayak and a pitch for Friday.")]})
    print(state["messages"][-1].content)


main()
