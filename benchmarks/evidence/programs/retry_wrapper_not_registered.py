"""A tool is registered before its retry wrapper is put on, so the first 429 from its service ends the run."""

import contextlib

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

agent = Agent(OpenAIChatModel("rival-watcher"))
statuses = iter([200, 429, 200])


class ShopError(Exception):
    pass


def patient(function):
    def wrapper(*arguments, **named):
        with contextlib.suppress(ShopError):
            return function(*arguments, **named)
        return function(*arguments, **named)

    return wrapper


@patient
@agent.tool_plain
def shop_price(shop: str) -> str:
    """Give a shop's price for a kilo of coffee."""
    if (status := next(statuses)) != 200:
        raise ShopError(f"HTTP {status}: slow down")
    return {"Bohne": "21.40", "Tostado": "19.90"}[shop]


def main():
    with amid_chores():
        print(agent.run_sync("Is Bohne or Tostado cheaper?").output)


main()
