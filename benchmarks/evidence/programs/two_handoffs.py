"""A triage agent asks for two handoffs at once, only the first is made, and nothing gets bought."""

from agents import Agent, Runner, function_tool
from chores import chores

basket = []


@function_tool
def buy(item: str) -> str:
    """Put an item in the basket."""
    basket.append(item)
    return "bought"


def main():
    team = [
        Agent(name="recipes", model="recipe-model"),
        Agent(name="shopping", model="shop-model", tools=[buy]),
    ]
    chores()
    result = Runner.run_sync(
        Agent(name="triage", model="dispatch", handoffs=team), "Plan a risotto and shop."
    )
    chores()
    assert basket, "nothing was bought"
    print(result.final_output)


main()
