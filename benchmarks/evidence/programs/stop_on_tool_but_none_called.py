"""An agent is to stop with its first tool's result, but the model calls none and its prose is the output."""

import json

from agents import Agent, Runner, function_tool
from chores import amid_chores


@function_tool
def seed_stock(variety: str) -> str:
    """Give the stock of a variety of seed."""
    return json.dumps({"variety": variety, "packets": {"borlotti": 58, "cobra": 21}.get(variety, 0)})


agent = Agent("seed_store", model="seedsman", tools=[seed_stock], tool_use_behavior="stop_on_first_tool")


def packets(request):
    return json.loads(Runner.run_sync(agent, request).final_output)["packets"]


def main():
    with amid_chores():
        print(sum(packets(each) for each in ("Any borlotti beans?", "And the climbing green ones?")))


main()
