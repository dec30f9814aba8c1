"""An agent stops at its first tool and has no output type, so the tool's object comes back as a text."""

from agents import Agent, Runner, function_tool
from chores import chores
from pydantic import BaseModel


class Quote(BaseModel):
    carrier: str
    euros: float


@function_tool
def freight_quote(pallets: int) -> Quote:
    """Price a shipment."""
    return Quote(carrier="Nordfracht", euros=86.5 * pallets)


def main():
    agent = Agent(
        name="freight", model="freight-desk", tools=[freight_quote], tool_use_behavior="stop_on_first_tool"
    )
    chores()
    quote = Runner.run_sync(agent, "What do three pallets to Graz cost?").final_output
    chores()
    print(quote.euros)


main()
