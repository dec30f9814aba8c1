"""A router sends an error event in the middle of a streamed reply, and a chat bot's message breaks off."""

import asyncio

import openai
from chores import amid_chores

from agentlog import tool

MENTIONS = ["Which belt is the fastest?", "How do I keep two trains apart?"]
shown = {}


@tool
def next_mention(channel):
    return MENTIONS.pop(0)


async def answer(client, question):
    shown[question] = ""
    messages = [{"role": "user", "content": question}]
    async for chunk in await client.chat.completions.create(
        model="guild-bot", messages=messages, stream=True
    ):
        if chunk.choices:
            shown[question] += chunk.choices[0].delta.content or ""


async def serve():
    async with openai.AsyncOpenAI() as client:
        while MENTIONS:
            await answer(client, next_mention("factory-help"))


with amid_chores():
    asyncio.run(serve())
    print(list(shown.values()))
