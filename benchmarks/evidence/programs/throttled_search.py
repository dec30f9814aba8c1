"""A search is rate limited, the agent is told so and apologises, and the apology is parsed as a year."""

from agents import Agent, Runner, function_tool
from chores import chores


class RatelimitError(Exception):
    pass


@function_tool
def web_search(query: str) -> str:
    """Search the web."""
    if "Quillon" in query:
        raise RatelimitError("search.example 202 Ratelimit")
    return f"{query}: 1987"


def main():
    agent = Agent(
        name="researcher", model="fact-finder", instructions="Answer with a year.", tools=[web_search]
    )
    chores()
    answers = {
        firm: Runner.run_sync(agent, f"When was {firm} founded?").final_output for firm in ("Brae", "Quillon")
    }
    chores()
    for firm, answer in answers.items():
        print(firm, 2031 - int(answer))


main()
