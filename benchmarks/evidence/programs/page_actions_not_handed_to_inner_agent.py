"""An agent inside a graph's node is given the messages alone, so it is not offered the page's actions."""

from chores import amid_chores
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

SHOW_SEATS = {"name": "show_seat_map", "description": "Show a hall.", "parameters": {"type": "object"}}


class Page(AgentState):
    actions: list[dict]


@wrap_model_call(state_schema=Page)
def offer_actions(request, handler):
    return handler(request.override(tools=[*request.tools, *request.state.get("actions", [])]))


def box_office(state: Page):
    agent = create_agent(ChatOpenAI(model="ticket-seller"), middleware=[offer_actions])
    return {"messages": agent.invoke({"messages": state["messages"]})["messages"]}


def main():
    graph = StateGraph(Page).add_node(box_office).add_edge(START, "box_office").compile()
    with amid_chores():
        state = graph.invoke({"messages": [("user", "Show me the seats.")], "actions": [SHOW_SEATS]})
    print(state["messages"][-1].tool_calls[0]["name"])


main()
