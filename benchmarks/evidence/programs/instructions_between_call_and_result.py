"""Instructions go in at the count of all system messages, which is between a call and its result."""

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.messages import ModelRequest, SystemPromptPart
from pydantic_ai.models.openai import OpenAIChatModel


class HouseModel(OpenAIChatModel):
    async def _map_messages(self, *arguments, **options):
        messages = await super()._map_messages(*arguments, **options)
        place = sum(message["role"] == "system" for message in messages)
        messages.insert(place, {"role": "system", "content": "Answer as a cellarman."})
        return messages


def cask_level(cask: str) -> str:
    """Give what is left in a cask."""
    return "38 pints"


def shortened(messages):
    return [*messages[1:], ModelRequest([SystemPromptPart("So far: the guest asked about the stout.")])]


def main():
    agent = Agent(HouseModel("cellar-helper"), tools=[cask_level])
    with amid_chores():
        first = agent.run_sync("How much stout is left?")
        print(
            agent.run_sync(
                "Is it enough for tonight?", message_history=shortened(first.all_messages())
            ).output
        )


main()
