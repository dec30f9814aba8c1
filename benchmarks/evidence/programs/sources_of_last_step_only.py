"""An agent's sources are gathered anew at each step, so after the step that answers there are none."""

import asyncio

from chores import chores
from llama_index.core.agent.workflow import AgentInput, FunctionAgent, ToolCallResult
from llama_index.llms.openai import OpenAI

PAGES = {"quorum": "Statutes p. 4: a third of members", "notice": "Statutes p. 9: three weeks"}


def read_statutes(topic: str) -> str:
    """Look a topic up in the club's statutes."""
    return PAGES[topic]


async def ask(question):
    run = FunctionAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[read_statutes]).run(question)
    async for event in run.stream_events():
        if isinstance(event, AgentInput):
            sources = []
        elif isinstance(event, ToolCallResult):
            sources.append(event.tool_output.content)
    return str(await run), sources


def main():
    chores()
    answer, sources = asyncio.run(ask("What makes a general meeting valid?"))
    chores()
    print(answer, sources[0])


main()
