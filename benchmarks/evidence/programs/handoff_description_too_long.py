"""The handoff tool's description holds that of every agent, and is longer than a description may be."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.llms.openai import OpenAI

TRADES = ["roofing", "plumbing", "glazing", "wiring"]
DUTIES = (
    "Answers every question about {0}: what a repair costs, how soon a fitter can come, which permits the "
    "work needs, what the warranty covers, and how to make the house safe until then. Takes complaints about "
    "earlier {0} jobs too, and books the second visit."
)


class CheckedOpenAI(OpenAI):
    def _prepare_chat_with_tools(self, tools, **options):
        specs = [each.metadata.to_openai_tool() for each in tools]
        return super()._prepare_chat_with_tools(tools, **options) | {"tools": specs}


async def ask(question):
    llm = CheckedOpenAI(model="gpt-4o-mini")
    desk = FunctionAgent(name="desk", description="Takes calls.", llm=llm, can_handoff_to=TRADES)
    experts = [FunctionAgent(name=trade, description=DUTIES.format(trade), llm=llm) for trade in TRADES]
    return await AgentWorkflow([desk, *experts], root_agent="desk").run(question)


def main():
    with amid_chores():
        print(asyncio.run(ask("A slate has slipped. What will it cost?")))


main()
