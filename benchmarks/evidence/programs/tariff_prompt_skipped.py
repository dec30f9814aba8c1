"""Nothing raises: a run that is given a history gets no system prompt, so the model guesses a fare."""

from chores import amid_chores
from pydantic_ai import Agent, RunContext
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool

agent = Agent(OpenAIChatModel("fare-clerk"), deps_type=dict)


@tool
def load_rider(card):
    return {"tariff": "student", "fare": "1.35"}


@agent.system_prompt(dynamic=True)
def tariff(context: RunContext[dict]) -> str:
    return f"This rider pays {context.deps['fare']} for a trip."


def main():
    greeting = [ModelRequest([UserPromptPart("Good morning.")]), ModelResponse([TextPart("Where to?")])]
    with amid_chores():
        rider = load_rider("card-5521")
        print(agent.run_sync("What does a trip cost me?", deps=rider, message_history=greeting).output)


main()
