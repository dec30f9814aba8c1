"""An agent on a local model goes through a playground's inspection sheets and files the defects."""

import asyncio

from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool
from chores import amid_chores
from openai import AsyncOpenAI

SHEETS = {"slide": "No wear.", "swings": "The left chain has a cracked link."}
defects = []


@function_tool
def read_sheet(equipment: str) -> str:
    """The inspector's notes on a piece of equipment."""
    if equipment not in SHEETS:
        raise LookupError(f"this playground has no {equipment}")
    return SHEETS[equipment]


@function_tool
def file_defect(equipment: str, fault: str) -> str:
    """Put a defect on the repair list."""
    defects.append((equipment, fault))
    return "filed"


async def main():
    model = OpenAIChatCompletionsModel("local-inspector", AsyncOpenAI())
    agent = Agent("inspection", model=model, tools=[read_sheet, file_defect])
    with amid_chores():
        await Runner.run(agent, "Check the slide, the seesaw if there is one, and the swings.")
    print(len(defects), "filed")


asyncio.run(main())
