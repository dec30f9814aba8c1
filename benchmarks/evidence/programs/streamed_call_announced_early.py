"""A streamed call is noted when it is announced, before its arguments have come, and is parsed later."""

import asyncio
import json

from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool
from chores import chores
from openai import AsyncOpenAI


@function_tool
def tide_at(beach: str, hour: int) -> str:
    """Give the state of the tide."""
    return "ebbing"


async def calls_made(question):
    model = OpenAIChatCompletionsModel("tide-guide", AsyncOpenAI())
    run = Runner.run_streamed(Agent(name="tides", model=model, tools=[tide_at]), question)
    calls = []
    async for event in run.stream_events():
        is_new = event.type == "raw_response_event" and event.data.type == "response.output_item.added"
        if is_new and event.data.item.type == "function_call":
            calls.append((event.data.item.name, event.data.item.arguments))
    return calls


def main():
    chores()
    calls = asyncio.run(calls_made("How is the tide at Rhossili at three?"))
    chores()
    for name, arguments in calls:
        print(name, json.loads(arguments)["beach"])


main()
