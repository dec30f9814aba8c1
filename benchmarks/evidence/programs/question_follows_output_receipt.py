"""A structured run's history ends in a tool message, and the provider takes no user message after one."""

from chores import amid_chores, chores
from pydantic import BaseModel
from pydantic_ai import Agent


class Blend(BaseModel):
    name: str
    leaves: list[str]
    minutes: int


class Counter:
    def __init__(self):
        self.agent = Agent("openai-chat:tea-blender", name="blender", output_type=Blend)
        self.history = []

    def ask(self, wish):
        result = self.agent.run_sync(wish, message_history=self.history)
        self.history += result.new_messages()
        return result.output


def main():
    counter = Counter()
    chores()
    counter.ask("Make me a smoky breakfast tea.")
    with amid_chores():
        print(counter.ask("The same, but milder.").name)


main()
