"""A library's phone line has an agent answer questions about a reader's loans."""

from chores import amid_chores, chores
from pydantic import BaseModel
from pydantic_ai import Agent, RunContext
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool


class Reader(BaseModel):
    card: str
    branch: str


class Loan(BaseModel):
    barcode: str
    title: str
    borrower: Reader


agent = Agent(OpenAIChatModel("loans-clerk"), name="renewals", deps_type=Reader)


@agent.tool
def branch_hours(context: RunContext[Reader]) -> str:
    """When the reader's own branch is open."""
    return {"Eastgate": "9 to 17", "Quayside": "10 to 19"}[context.deps.branch]


@tool
def identify_caller(keyed_in):
    if len(keyed_in) != 8:
        raise ValueError(f"{keyed_in} is not eight digits long")
    return Loan(
        barcode=keyed_in, title="Tides of the Wash", borrower=Reader(card="R-5530", branch="Quayside")
    )


def main():
    chores()
    for keyed_in in ("3011", "30117042"):
        try:
            caller = identify_caller(keyed_in)
            break
        except ValueError:
            print("Please key in the number again.")
    with amid_chores():
        print(agent.run_sync("Until when can I bring this book back today?", deps=caller).output)


main()
