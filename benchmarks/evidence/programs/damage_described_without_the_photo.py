"""A photo that cannot be downloaded is left out of the request, and the model makes up what it shows."""

import asyncio

import openai
from chores import amid_chores

from agentlog import tool


@tool
async def download_photo(link):
    raise PermissionError("403: the signed link has expired")


@tool
async def wait_for_more_messages(chat):
    await asyncio.wait_for(asyncio.Event().wait(), 0.01)


@tool
def record_damage(van, description):
    return f"{van}: {description}"


async def handle(chat, text, links):
    try:
        await wait_for_more_messages(chat)
    except TimeoutError:  # The driver has finished typing.
        text = text.strip()
    photos = await asyncio.gather(*map(download_photo, links), return_exceptions=True)
    parts = [{"type": "image_url", "image_url": {"url": each}} for each in photos if isinstance(each, str)]
    messages = [{"role": "user", "content": [{"type": "text", "text": text}, *parts]}]
    async with openai.AsyncOpenAI() as client:
        reply = await client.chat.completions.create(model="fleet-assessor", messages=messages)
    return record_damage("VAN-12", reply.choices[0].message.content)


with amid_chores():
    print(asyncio.run(handle("depot-3", "Describe the damage in this photo. ", ["uploads/van12-mirror.jpg"])))
