"""Nothing raises: a history that holds only a greeting keeps the system prompt out of the request."""

from chores import chores
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.openai import OpenAIChatModel


def main():
    agent = Agent(OpenAIChatModel("lido-desk"), system_prompt="The lido is shut on Mondays for cleaning.")
    history = [ModelResponse([TextPart("Welcome to the lido! Ask me anything.")])]
    chores()
    answer = agent.run_sync("Can I swim on Monday?", message_history=history).output
    chores()
    print(answer)


main()
