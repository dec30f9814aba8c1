import contextlib
import json

import agents
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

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
