"""An agent used as a tool does not get the run's turn limit, and its failure becomes a tool result."""

from agents import Agent, Runner, function_tool
from chores import chores


@function_tool
def month_rain(month: int) -> int:
    """Give a month's rain in millimetres."""
    return 40 + 3 * month


def main():
    counter = Agent(name="gauge", model="gauge-reader", tools=[month_rain])
    tools = [counter.as_tool("sum_rain", "Add up the rain of a year.")]
    writer = Agent(name="almanac", model="almanac-writer", instructions="Reply with a number.", tools=tools)
    chores()
    answer = Runner.run_sync(writer, "How much rain fell in 2030?", max_turns=40).final_output
    chores()
    print(int(answer), "mm")


main()
