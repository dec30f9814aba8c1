"""The name of a cheaper model is made by adding a suffix, and the provider has no model of that name."""

from chores import chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

MODEL = "scribe-5.1"


def main():
    minutes = Agent(OpenAIChatModel(MODEL)).run_sync("Write minutes: the roof vote passed 6 to 1.").output
    chores()
    try:
        titler = Agent(OpenAIChatModel(f"{MODEL}-mini"), instructions="Give these minutes a title.")
        print(titler.run_sync(minutes).output)
    finally:
        chores()


main()
