"""Nothing raises: a stop sequence left from another prompt ends the list after its first line."""

import openai
from chores import chores

from agentlog import tool

DEFAULTS = {"model": "chef", "temperature": 0, "stop": ["2."]}


@tool
def add_to_basket(items):
    return len(items)


chores()
messages = [{"role": "user", "content": "List what I need for pancakes, numbered."}]
reply = openai.OpenAI().chat.completions.create(messages=messages, **DEFAULTS).choices[0].message.content
print(add_to_basket(reply.splitlines()))
chores()
