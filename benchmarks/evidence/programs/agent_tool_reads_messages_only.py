"""A helper ends on its tool's result, but its caller collects only messages, and gets an empty text."""

from agents import Agent, ItemHelpers, Runner, function_tool
from chores import amid_chores


@function_tool
def freight_price(kilograms: int) -> int:
    """Give the price of a consignment."""
    return 12 + 3 * kilograms


async def spoken_text(result):
    return ItemHelpers.text_message_outputs(result.new_items)


def main():
    pricer = Agent(
        "pricer", model="freight-pricer", tools=[freight_price], tool_use_behavior="stop_on_first_tool"
    )
    helper = pricer.as_tool("ask_pricer", "Price a consignment.", custom_output_extractor=spoken_text)
    desk = Agent("desk", model="freight-desk", instructions="Reply with a number.", tools=[helper])
    with amid_chores():
        answer = Runner.run_sync(desk, "What do 85 kg cost?").final_output
    print(float(answer))


main()
