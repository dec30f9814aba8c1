"""The harness turns numeric arguments into numbers by way of float, which rounds a 19-digit id."""

import json

from chores import ask, chores

from agentlog import tool

MESSAGES = {1790234567890123457: "House rules, updated for March", 1790231104552071169: "Welcome, all"}


@tool
def search_messages(words):
    return [{"id": str(number), "text": text} for number, text in MESSAGES.items() if words in text]


@tool
def pin_message(message_id, days):
    if message_id not in MESSAGES:
        raise LookupError(f"unknown message {message_id}")
    return f"pinned for {days} days"


def coerced(text):
    try:
        number = float(text)
    except ValueError:
        return text
    return int(number) if number.is_integer() else number


chores()
hits = search_messages("House rules")
reply = ask(f"Pin the rules for a week: {hits}", '{"message_id": "1790234567890123457", "days": "7"}', "host")
arguments = {name: coerced(text) for name, text in json.loads(reply).items()}
chores()
print(pin_message(**arguments))
