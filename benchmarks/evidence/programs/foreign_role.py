"""A help desk's history has one note by a supervisor, whose role is passed on to a model that has no such."""

import openai
from chores import chores

from agentlog import tool

ROLES = {"customer": "user", "bot": "assistant"}
HISTORY = [
    ("customer", "My kettle came with a cracked lid."),
    ("bot", "I am sorry. Could you send a photo?"),
    ("customer", "Here it is."),
    ("bot", "Thank you. A colleague will look at it."),
    ("supervisor", "Replacement approved, no return needed."),
    ("customer", "Is there any news?"),
]


@tool
def ticket_history(ticket):
    return [{"author": author, "text": text} for author, text in HISTORY]


def as_messages(entries):
    return [{"role": ROLES.get(each["author"], each["author"]), "content": each["text"]} for each in entries]


def respond(messages):
    system = {"role": "system", "content": "You answer for a kitchenware shop."}
    reply = openai.OpenAI().chat.completions.create(model="shop-support", messages=[system, *messages])
    return reply.choices[0].message.content


chores()
history = as_messages(ticket_history("HD-6093"))
chores()
print(respond(history))
