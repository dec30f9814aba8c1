"""Nothing raises: a ReAct model writes its tool's result itself, and its answer is taken with no call."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.react import ReActOutputParser
from llama_index.core.agent.workflow import ReActAgent
from llama_index.llms.openai import OpenAI


class LastThoughtParser(ReActOutputParser):
    def parse(self, output, is_streaming=False):
        return super().parse(output[max(output.rfind("Thought:"), 0) :], is_streaming)


def plot_area(width: int, length: int) -> int:
    """Give a plot's area in square metres."""
    return width * length


async def ask(question):
    agent = ReActAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[plot_area], output_parser=LastThoughtParser())
    return await agent.run(question)


def main():
    with amid_chores():
        print(asyncio.run(ask("How large is a plot of 347 by 1289 metres?")))


main()
