"""A history is cut to its last messages, and starts with the complaint about a call that is gone."""

from typing import Literal

from chores import amid_chores, chores
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel


class Route(BaseModel):
    desk: Literal["loans_desk", "fines_desk"]


class ShortMemoryModel(OpenAIChatModel):
    async def request(self, messages, *settings):
        return await super().request(messages[-3:], *settings)


def main():
    router = Agent(ShortMemoryModel("library-router"), name="router", output_type=Route)
    chores()
    history = router.run_sync("Can I keep the atlas a week longer?").all_messages()
    with amid_chores():
        print(router.run_sync("And what do I owe?", message_history=history).output.desk)


main()
