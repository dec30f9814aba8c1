"""An agent keeps every screen that it has read, until a request is too large for the model."""

from agents import Agent, Runner, function_tool
from chores import amid_chores


@function_tool
def read_screen(page: int) -> str:
    """Go to a page of the catalogue, and read the screen."""
    return "\n".join(f"lot {page}-{row}: oak chair, no bids, closes at noon" for row in range(150))


def main():
    agent = Agent(name="watcher", model="screen-pilot", tools=[read_screen])
    with amid_chores():
        print(Runner.run_sync(agent, "Page on until you see a walnut desk.", max_turns=5000).final_output)


main()
