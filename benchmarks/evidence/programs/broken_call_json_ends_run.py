"""An agent that keeps a choir's list of pieces."""

from agents import Agent, Runner, function_tool
from chores import amid_chores

programme = []


@function_tool(failure_error_function=None)
def add_piece(title: str, minutes: int) -> str:
    """Put a piece on the programme."""
    programme.append((title, minutes))
    return f"{len(programme)} on the programme"


def main():
    agent = Agent(name="librarian", model="choir-librarian", tools=[add_piece])
    with amid_chores():
        Runner.run_sync(agent, "Add Locus iste, three minutes, and Abendlied, four.")
        print(programme)


main()
