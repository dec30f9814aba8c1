"""Nothing raises: a default argument carries one customer's conversation into the next one's."""

import anthropic
from chores import chores

from agentlog import tool


@tool
def send_reply(customer, text):
    return "sent"


def answer(question, history=[]):  # noqa: B006
    history.append({"role": "user", "content": question})
    reply = anthropic.Anthropic().messages.create(model="concierge", max_tokens=200, messages=history)
    history.append({"role": "assistant", "content": reply.content[0].text})
    return reply.content[0].text


chores()
send_reply("ines", answer("I am in room 412. When is breakfast?"))
chores(30)
text = answer("Which room is mine?")
send_reply("omar", text)
chores()
print(text)
