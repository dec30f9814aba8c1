"""After a handoff the model asks for a tool that it saw in the history, which the new agent lacks."""

from agents import Agent, Runner, function_tool
from chores import amid_chores


@function_tool
def find_member(surname: str) -> str:
    """Find a member's number."""
    return {"Okoro": "M-4471", "Lindqvist": "M-2086"}[surname]


@function_tool
def book_court(members: list[str]) -> str:
    """Book a court."""
    return "court 2"


def main():
    courts = Agent("courts", model="court-booker", tools=[book_court])
    lobby = Agent("lobby", model="club-greeter", tools=[find_member], handoffs=[courts])
    with amid_chores():
        print(Runner.run_sync(lobby, "Okoro here. Book a court for me and Lindqvist.").final_output)


main()
