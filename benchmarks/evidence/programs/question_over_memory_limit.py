"""A question is longer than the agent's memory allows, so only the system prompt is sent."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.llms.openai import OpenAI

from agentlog import tool


class RecentMemory(ChatMemoryBuffer):
    def get(self, input=None, **_):
        messages = self.get_all()
        while messages and self._token_count_for_messages(messages) > self.token_limit:
            messages = messages[1:]
        return messages


@tool
def crash_report(incident):
    return "".join(f'<frame depth="{depth}" unit="kiln.c">{{"heat": {depth}}}</frame>' for depth in range(90))


async def explain(incident):
    agent = FunctionAgent(llm=OpenAI(model="gpt-4o-mini"), system_prompt="You explain crashes.")
    question = f"What went wrong here? {crash_report(incident)}"
    return await agent.run(question, memory=RecentMemory.from_defaults(token_limit=1000))


def main():
    with amid_chores():
        print(asyncio.run(explain("INC-305")))


main()
