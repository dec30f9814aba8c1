"""A model names a tool as `name.name`, and the workflow's lookup of it ends the run."""

import asyncio

from chores import amid_chores
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import StartEvent, StopEvent, Workflow, step
from llama_index.llms.openai import OpenAI


def harvest_table(question: str) -> str:
    """Ask about tonnes picked."""
    return "41 tonnes of Bramleys"


def wages_table(question: str) -> str:
    """Ask about what the pickers were paid."""
    return "18,300 pounds"


class Orchard(Workflow):
    @step
    async def look_up(self, event: StartEvent) -> StopEvent:
        tools = {each.__name__: FunctionTool.from_defaults(each) for each in (harvest_table, wages_table)}
        llm = OpenAI(model="gpt-4o-mini")
        reply = await llm.achat_with_tools(list(tools.values()), event.question)
        chosen = llm.get_tool_calls_from_response(reply)[0]
        if chosen.tool_name not in tools:
            raise ValueError(f"no tool is called {chosen.tool_name}")
        return StopEvent(tools[chosen.tool_name](**chosen.tool_kwargs).content)


async def answer(questions):
    return [await Orchard().run(question=question) for question in questions]


def main():
    with amid_chores():
        print("; ".join(asyncio.run(answer(["What did we pay?", "How much did we pick?"]))))


main()
