"""A handoff shows in a stream both as a tool call and as a handoff, and the stored history gets both."""

import asyncio

from agents import Agent, Runner
from chores import amid_chores, chores
from openai import AsyncOpenAI

history = []


async def chat(agent, words):
    history.append({"role": "user", "content": words})
    run = Runner.run_streamed(agent, list(history))
    async for event in run.stream_events():
        if event.type == "raw_response_event" and event.data.type == "response.output_item.done":
            if event.data.item.type == "function_call":
                history.append(event.data.item.model_dump(exclude_unset=True))
        elif event.type == "run_item_stream_event" and event.name != "tool_called":
            history.append(event.item.to_input_item())
    return run.last_agent


async def follow_up(agent, words):
    history.append({"role": "user", "content": words})
    return (await AsyncOpenAI().responses.create(model=agent.model, input=history)).output_text


async def main():
    framer = Agent("framer", model="picture-framer")
    gallery = Agent("gallery", model="gallery-host", handoffs=[framer])
    chores()
    in_charge = await chat(gallery, "I would like this etching framed.")
    with amid_chores():
        print(await follow_up(in_charge, "Walnut, please."))


asyncio.run(main())
