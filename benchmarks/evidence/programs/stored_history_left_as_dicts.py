"""Nothing raises: a history comes back from storage as plain dicts, which are passed over in silence."""

import json

from chores import chores
from pydantic_ai import Agent
from pydantic_ai.messages import ModelRequest, ModelResponse

from agentlog import tool

TABLE = {}
agent = Agent("openai-chat:knitting-tutor", name="tutor")


@tool
def save_thread(thread, text):
    TABLE[thread] = text


@tool
def load_thread(thread):
    return json.loads(TABLE.get(thread, "[]"))


def chat(thread, question):
    history = [each for each in load_thread(thread) if isinstance(each, ModelRequest | ModelResponse)]
    result = agent.run_sync(question, message_history=history)
    save_thread(thread, result.all_messages_json().decode())
    return result.output


def main():
    chores()
    chat("th-52", "Which cast-on suits a sock cuff?")
    chores()
    answer = chat("th-52", "Why that one?")
    chores()
    print(answer)


main()
