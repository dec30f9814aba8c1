"""Nothing raises: a second agent is given the first one's history, and works under the first one's prompt."""

from chores import chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel


def main():
    greeter = Agent(
        OpenAIChatModel("clinic-greeter"), name="greeter", system_prompt="Greet callers. Never quote a fee."
    )
    cashier = Agent(
        OpenAIChatModel("clinic-cashier"), name="cashier", system_prompt="Quote fees. A check-up is 47 euros."
    )
    chores()
    history = greeter.run_sync("Hello, my cat needs a check-up.").new_messages()
    answer = cashier.run_sync("What will it cost?", message_history=history).output
    chores()
    print(answer)


main()
