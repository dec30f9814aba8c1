"""A tool gives a second agent the first one's history, which ends in a call that has no result yet."""

from chores import amid_chores
from pydantic_ai import Agent, ModelRequest, RunContext
from pydantic_ai.direct import model_request
from pydantic_ai.models.openai import OpenAIChatModel


def draw_card() -> str:
    """Draw a card for the player."""
    return "queen of clubs"


async def write_up(context: RunContext, note: str) -> str:
    """Have the scorer write the round up."""
    messages = [*context.messages, ModelRequest.user_text_prompt(note)]
    return (await model_request(OpenAIChatModel("scorer"), messages)).text


def main():
    dealer = Agent(OpenAIChatModel("dealer"), tools=[draw_card, write_up])
    with amid_chores():
        print(dealer.run_sync("I bet on a red card.").output)


main()
