"""A ReAct agent that answers a gym's members."""

import asyncio

from chores import chores
from llama_index.core import PromptTemplate
from llama_index.core.agent.workflow import ReActAgent
from llama_index.llms.openai import OpenAI


def free_places(course: str) -> int:
    """Count the free places on a course."""
    return 0


async def answer(question):
    agent = ReActAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[free_places])
    agent.update_prompts({"react_header": PromptTemplate("You are the cheerful host of Harbour Gym.")})
    return await agent.run(question)


def main():
    chores()
    reply = asyncio.run(answer("Is there room in tonight's spinning class?"))
    chores()
    print(reply)


main()
