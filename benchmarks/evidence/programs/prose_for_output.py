"""A small model never calls the output tool, and the agent runs out of retries."""

from chores import amid_chores
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel


class Advice(BaseModel):
    block_card: bool
    risk: int


def account_balance(customer: str) -> float:
    """The balance of a customer's account."""
    return 412.75


def main():
    agent = Agent(OpenAIChatModel("bank-support"), output_type=Advice, tools=[account_balance])
    with amid_chores():
        print(agent.run_sync("I am Imre and I lost my card.").output)


main()
