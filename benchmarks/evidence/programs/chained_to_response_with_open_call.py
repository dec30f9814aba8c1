"""A run stops at a tool, and the next is chained to its last response, whose call the server sees open."""

from agents import Agent, Runner, function_tool
from chores import amid_chores


@function_tool
def quote_framing(width_cm: int, height_cm: int) -> str:
    """Quote a picture frame."""
    return f"{(width_cm + height_cm) // 2} pounds"


def main():
    agent = Agent(
        name="framer", model="frame-shop", tools=[quote_framing], tool_use_behavior="stop_on_first_tool"
    )
    with amid_chores():
        quote = Runner.run_sync(agent, "What does a frame of 40 by 60 cost?")
        print(quote.final_output)
        order = Runner.run_sync(
            agent, "Good, I will take it in ash.", previous_response_id=quote.last_response_id
        )
    print(order.final_output)


main()
