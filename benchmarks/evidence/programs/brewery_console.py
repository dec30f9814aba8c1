"""A brewery's console sends a line to the general agent, or to a specialist that the line names."""

import asyncio

from agents import Agent, Runner
from chores import amid_chores, chores

from agentlog import tool

AGENTS = {
    "general": Agent("general", model="brewery-generalist", instructions="Deliveries go out on Thursdays."),
    "labels": Agent("labels", model="label-writer", instructions="Turn whatever you get into label copy."),
}
console = {"active": "general"}


@tool
def route_line(line):
    if line.startswith("/"):
        name, _, line = line[1:].partition(" ")
        console["active"] = name
    return {"agent": console["active"], "text": line}


@tool
def load_preferences(file):
    with open(file) as saved:
        return saved.read().split()


async def enter(line):
    routed = route_line(line)
    return (await Runner.run(AGENTS[routed["agent"]], routed["text"])).final_output


async def main():
    chores()
    try:
        preferences = load_preferences("console.prefs")
    except FileNotFoundError:
        preferences = ["plain"]
    print("display:", *preferences)
    print(await enter("/labels a smoked porter, 5.8%"))
    with amid_chores():
        print(await enter("Which day do deliveries go out?"))


asyncio.run(main())
