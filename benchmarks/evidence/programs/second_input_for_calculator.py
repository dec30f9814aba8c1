"""A model gives a tool that takes one text a second argument, with the values of its variables."""

import math

from chores import amid_chores
from langchain.agents import create_agent
from langchain_core.tools import Tool
from langchain_openai import ChatOpenAI


def hall_size(hall: str) -> str:
    """Give the floor area of a hall."""
    return "184 square metres"


def multiply(formula):
    return str(math.prod(float(factor) for factor in formula.split("*")))


def main():
    calculator = Tool("multiplier", multiply, "Work out a product, such as 2 * 3.")
    agent = create_agent(ChatOpenAI(model="floor-estimator"), [hall_size, calculator])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "What does the east hall cost to oil, at 6.5 a metre?")]})
        print(state["messages"][-1].text)


main()
