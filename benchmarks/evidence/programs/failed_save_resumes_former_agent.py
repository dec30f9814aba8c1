"""The agent in charge is noted only after a save, so when a handoff's save fails the former agent resumes."""

import asyncio

from agents import Agent, Runner, function_tool
from chores import amid_chores

from agentlog import tool

outages = [ConnectionError("the session store dropped the connection")]


@function_tool
def book_tuning(day: str) -> str:
    """Book a piano tuning."""
    return f"tuning booked for {day}"


@tool
def save_item(kind):
    if kind == "handoff_output_item" and outages:
        raise outages.pop()


async def serve(agent, items):
    run = Runner.run_streamed(agent, list(items))
    try:
        async for event in run.stream_events():
            if event.type == "run_item_stream_event":
                items.append(event.item.to_input_item())
                save_item(event.item.type)
                agent = getattr(event.item, "target_agent", agent)
    except ConnectionError:
        run.cancel()
        return await serve(agent, items)
    return run.final_output


def main():
    tuner = Agent("tuner", model="piano-tuner", tools=[book_tuning])
    counter = Agent("counter", model="shop-counter", handoffs=[tuner])
    with amid_chores():
        print(asyncio.run(serve(counter, [{"role": "user", "content": "Tune my upright on Monday."}])))


main()
