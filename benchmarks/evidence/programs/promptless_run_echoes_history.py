"""An agent that is run on a history alone asks no model, and gives the last reply back as its summary."""

from chores import chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool


@tool
def file_minutes(text):
    if not text.startswith("Summary:"):
        raise ValueError("minutes have to start with their label")
    return "filed"


def main():
    adviser = Agent(OpenAIChatModel("loft-adviser"), name="adviser")
    minuter = Agent(
        OpenAIChatModel("minute-taker"), name="minuter", system_prompt="Sum the talk up, after 'Summary:'."
    )
    chores()
    history = adviser.run_sync("How should I insulate my loft?").all_messages()
    history = adviser.run_sync("Thanks, that is all.", message_history=history).all_messages()
    minutes = minuter.run_sync(message_history=history).output
    chores()
    print(file_minutes(minutes))


main()
