"""A run's new messages are found by the history's length before a trim, so a turn is never stored."""

from chores import amid_chores, chores
from pydantic_ai import Agent
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.models.openai import OpenAIChatModel

stored = []


def keep_recent(messages):
    return messages[-3:]


agent = Agent(OpenAIChatModel("tailor"), name="fitting", capabilities=[ProcessHistory(keep_recent)])


def chat(words):
    result = agent.run_sync(words, message_history=list(stored))
    stored.extend(result.all_messages()[len(stored) :])
    return result.output


def main():
    chores()
    chat("I need a waistcoat.")
    chat("In grey tweed.")
    chat("My chest measures 104 cm.")
    with amid_chores():
        reply = chat("Give my chest size as a bare number.")
        print(int(reply))


main()
