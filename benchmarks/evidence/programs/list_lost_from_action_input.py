"""A ReAct parser's fallback for single quotes reads only texts, so a tool never gets its list."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.react.output_parser import ReActOutputParser, action_input_parser
from llama_index.core.agent.workflow import ReActAgent
from llama_index.llms.openai import OpenAI


class QuoteTolerantParser(ReActOutputParser):
    def parse(self, output, is_streaming=False):
        step = super().parse(output, is_streaming)
        if "Action Input: {'" in output:
            step.action_input = action_input_parser(output.partition("Action Input:")[2])
        return step


def field_guide(birds: list[str], topic: str) -> str:
    """Look some birds up."""
    return f"{topic} of {', '.join(birds)}: in holes in sandy banks"


async def ask(question):
    llm = OpenAI(model="gpt-4o-mini")
    agent = ReActAgent(llm=llm, tools=[field_guide], output_parser=QuoteTolerantParser())
    return await agent.run(question, max_iterations=4)


def main():
    with amid_chores():
        print(asyncio.run(ask("Where do bee-eaters nest?")))


main()
