"""The last zero lines of a log are all of it, and the prompt that holds them is too long for the model."""

import openai
from chores import chores

from agentlog import tool

LOG = [f"INFO GET /basket/{7000 + number} answered in {20 + number % 60} ms" for number in range(2500)]


@tool
def count_errors(service):
    return sum(line.startswith("ERROR") for line in LOG)


@tool
def tail_log(service, lines):
    return "\n".join(LOG[-lines:])


def briefing(service):
    excerpt = tail_log(service, 5 * count_errors(service))
    return [
        {"role": "system", "content": "You write the morning report for the on-call engineer."},
        {"role": "user", "content": f"Recent log of {service}:\n{excerpt}\nIs anything wrong?"},
    ]


chores()
messages = briefing("basket-api")
chores()
reply = openai.OpenAI().chat.completions.create(model="log-reader", messages=messages)
print(reply.choices[0].message.content)
