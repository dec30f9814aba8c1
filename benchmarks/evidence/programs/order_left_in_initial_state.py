"""Runs share a list in their first state, so one diner's dish is on the next diner's bill."""

import asyncio

from chores import chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai import OpenAI

from agentlog import tool

PRICES = {"lobster": 48, "soup": 7}
EMPTY_ORDER = {"dishes": []}


@tool
def charge_voucher(diner, amount):
    if amount > {"Ines": 60, "Pavel": 20}[diner]:
        raise ValueError(f"{amount} is more than the voucher is worth")
    return amount


async def take_order(wish):
    order = dict(EMPTY_ORDER)

    def add_dish(dish: str) -> str:
        """Add a dish to the order."""
        order["dishes"].append(dish)
        return "added"

    await FunctionAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[add_dish]).run(wish)
    return order["dishes"]


def main():
    for diner, wish in [("Ines", "The lobster, please."), ("Pavel", "Only soup for me.")]:
        chores()
        dishes = asyncio.run(take_order(wish))
        chores()
        print(diner, charge_voucher(diner, sum(PRICES[dish] for dish in dishes)))


main()
