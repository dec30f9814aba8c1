"""A ReAct step that does not parse is handed back as the agent's answer, with no second try."""

import asyncio

from chores import chores
from llama_index.core.agent.react import ReActOutputParser
from llama_index.core.agent.react.types import ResponseReasoningStep
from llama_index.core.agent.workflow import ReActAgent
from llama_index.llms.openai import OpenAI


class LenientParser(ReActOutputParser):
    def parse(self, output, is_streaming=False):
        try:
            return super().parse(output, is_streaming)
        except ValueError:
            return ResponseReasoningStep(thought="", response=output)


def sacks_in(barn: str) -> int:
    """Count the sacks in a barn."""
    return {"north": 130, "south": 86}[barn]


async def count_sacks():
    agent = ReActAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[sacks_in], output_parser=LenientParser())
    return str(await agent.run("How many sacks are in the north and south barns? Digits only."))


def main():
    chores()
    answer = asyncio.run(count_sacks())
    chores()
    print(int(answer))


main()
