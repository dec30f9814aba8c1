import contextlib
import json
from typing import TypedDict

import agents
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.graph import StateGraph

import agentlog

agents.set_trace_processors([])


def weather(city: str) -> dict:
    """The weather."""
    if city == "Atlantis":
        raise LookupError("no station there")
    return {"city": city, "degrees": 21.5, "notes": ["dry", "windy"]}


def by_langchain(city):
    agent = create_agent(ChatOpenAI(model="m"), [weather], system_prompt="Be brief.", name="forecaster")
    return agent.invoke({"messages": [("user", city)]})["messages"][-1].content


def by_agents(city):
    clerk = agents.Agent("forecaster", model="m", tools=[agents.function_tool(weather)])
    triage = agents.Agent("triage", instructions="Hand over.", model="m", handoffs=[clerk])
    return agents.Runner.run_sync(triage, city).final_output


for run in (by_langchain, by_agents):
    with agentlog.session(f"{run.__name__}.healthy"):
        run("Oslo")
    with contextlib.suppress(Exception), agentlog.session(f"{run.__name__}.failing"):
        json.loads(run("Atlantis"))


def stations(city: str) -> list:
    """The stations near a city."""
    return []


def out_of_turns():
    tools = [agents.function_tool(weather), agents.function_tool(stations)]
    agents.Runner.run_sync(agents.Agent("forecaster", model="m", tools=tools), "Oslo", max_turns=3)


def state_is_none():
    station = agentlog.tool(lambda city: None, name="station")
    graph = StateGraph(TypedDict("State", {"city": str, "station": dict}))
    graph.add_sequence(
        [
            ("find", lambda state: {"station": station(state["city"])}),
            ("use", lambda state: state["station"]["id"]),
        ]
    )
    graph.set_entry_point("find").compile().invoke({"city": "Oslo"})


for name in ("fruitless", "repeating", "advancing", "unknown_tool", "state"):
    with contextlib.suppress(Exception), agentlog.session(name):
        state_is_none() if name == "state" else out_of_turns()

with contextlib.suppress(Exception), agentlog.session("two_writers"):
    chore, station = agentlog.tool(abs), agentlog.tool(str.upper, name="station")
    for number in range(100):
        agentlog.tool(abs, name=f"chore_{number % 40}")(number)
    graph = StateGraph(TypedDict("State", {"city": str}))
    for node in ("north", "south"):
        graph.add_node(node, lambda state: {"city": station(state["city"])}).set_entry_point(node)
    try:
        graph.compile().invoke({"city": "Oslo"})
    finally:
        for number in range(10):
            chore(number)
