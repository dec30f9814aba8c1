"""A model is told in its instructions that its searches are used up, and searches on past the turn limit."""

from agents import Agent, Runner, function_tool
from chores import amid_chores

TURNS = 5


@function_tool
def search_archive(words: str) -> str:
    """Search the parish archive."""
    return f"One torn page mentions {words}, with no date."


def instructions(context, agent):
    left = TURNS - 1 - context.usage.requests
    return f"You may search {left} more times." if left else "No searches remain. Reply with what you have."


def main():
    agent = Agent(name="historian", model="parish-scholar", instructions=instructions, tools=[search_archive])
    with amid_chores():
        print(Runner.run_sync(agent, "When was the tithe barn built?", max_turns=TURNS).final_output)


main()
