"""A model gives null for the arguments of a tool that takes none, and decoding them ends the workflow."""

import asyncio
import json

from chores import amid_chores
from llama_index.core.llms import ChatMessage
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import StartEvent, StopEvent, Workflow, step
from llama_index.llms.openai import OpenAI


def free_lockers() -> list[int]:
    """List the free luggage lockers."""
    return [4, 17]


class LockerDesk(Workflow):
    @step
    async def serve(self, event: StartEvent) -> StopEvent:
        lockers = FunctionTool.from_defaults(free_lockers)
        reply = await OpenAI(model="gpt-4o-mini").achat(
            [ChatMessage(content=event.question)], tools=[lockers.metadata.to_openai_tool()]
        )
        asked = reply.raw.choices[0].message.tool_calls[0].function
        try:
            arguments = json.loads(asked.arguments)
        except ValueError:
            arguments = {}
        return StopEvent(result=lockers.call(**arguments).content)


async def ask(question):
    return await LockerDesk().run(question=question)


with amid_chores():
    print(asyncio.run(ask("Is there a locker for my suitcase?")))
