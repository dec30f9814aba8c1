"""Nothing raises: a chat is kept as plain dicts, which a clean-up drops, so the agent forgets the berth."""

from chores import chores
from pydantic_ai import Agent
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelRequest, ModelResponse
from pydantic_ai.models.openai import OpenAIChatModel

agent = Agent(OpenAIChatModel("marina-aide"))
conversation = []


def tidy(messages):
    return [message for message in messages if isinstance(message, ModelRequest | ModelResponse)]


def say(text):
    result = agent.run_sync(text, message_history=tidy(conversation))
    conversation.extend(ModelMessagesTypeAdapter.dump_python(result.new_messages(), mode="json"))
    return result.output


def main():
    chores()
    say("My boat lies at pontoon Q17.")
    chores()
    print(say("Where is my boat?"))
    chores()


main()
