"""A tool raises a plain error for a number that it does not know, and the model never gets to answer."""

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

MEMBERS = {2041: "Ysolde Marr", 2042: "Tiago Brandt"}


def member_name(number: int) -> str:
    """Give the name of a member of the choir."""
    if number not in MEMBERS:
        raise ValueError(f"the register has no member {number}")
    return MEMBERS[number]


def main():
    agent = Agent(OpenAIChatModel("choir-secretary"), tools=[member_name])
    with amid_chores():
        print(agent.run_sync("Who are members 2041 and 2077?").output)


main()
