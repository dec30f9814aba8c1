"""Nothing raises: a search tool caps its page and calls the page's length the total, so kayaks go missing."""

from agents import Agent, Runner, function_tool
from chores import amid_chores

FLEET = [f"kayak-{number}" for number in range(1, 24)]
LARGEST_PAGE = 8


@function_tool
def river_level(gauge: str) -> str:
    """Give the height of the river at the weir or the bridge."""
    if gauge == "weir":
        raise ConnectionError("the weir gauge is out of the water for cleaning")
    return "0.6 m, safe for paddling"


@function_tool
def search_fleet(kind: str, limit: int) -> dict:
    """List the boats of one kind."""
    page = [boat for boat in FLEET if boat.startswith(kind)][: min(limit, LARGEST_PAGE)]
    return {"total": len(page), "boats": page}


def main():
    agent = Agent(name="boathouse", model="boathouse-desk", tools=[river_level, search_fleet])
    with amid_chores():
        Runner.run_sync(agent, "Can we open today?")
        print(Runner.run_sync(agent, "How many kayaks do we own?").final_output)


main()
