"""Nothing raises: the agent that takes over repeats the handoff's notice, and that is the run's answer."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.llms.openai import OpenAI


def meter_reading(flat: str) -> int:
    """Give the last reading of a flat's meter."""
    return 7316


async def ask(question):
    llm = OpenAI(model="gpt-4o-mini")
    front = ReActAgent(name="front", description="Greets customers.", llm=llm)
    meters = FunctionAgent(name="meters", description="Reads meters.", llm=llm, tools=[meter_reading])
    return await AgentWorkflow([front, meters], root_agent="front").run(question)


def main():
    with amid_chores():
        print(asyncio.run(ask("What does the meter of flat 3C say?")))


main()
