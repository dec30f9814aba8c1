"""Nothing raises: a thread comes newest first, so the model takes an address that was since corrected."""

import openai
from chores import chores

from agentlog import tool


@tool
def list_messages(thread):
    return {
        "order": "desc",
        "data": [
            {"at": "10:42", "text": "Send it to 3 Mill Lane."},
            {"at": "10:15", "text": "Send it to 80 Castle Street."},
            {"at": "10:14", "text": "I would like the blue lamp."},
        ],
    }


@tool
def ship_order(order, address):
    return f"{order} goes to {address}"


def latest_address(thread):
    messages = [{"role": "system", "content": "Reply with the last address that the customer gave."}]
    messages += [{"role": "user", "content": each["text"]} for each in list_messages(thread)["data"]]
    reply = openai.OpenAI().chat.completions.create(model="order-clerk", messages=messages)
    return reply.choices[0].message.content


chores()
address = latest_address("th-2950")
chores()
print(ship_order("WEB-515", address))
