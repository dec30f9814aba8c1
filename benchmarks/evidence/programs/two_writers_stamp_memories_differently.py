"""Adding a memory stamps it with a zone and recalling stamps it without, so the nightly ageing fails."""

import logging
from datetime import UTC, datetime

import anthropic
from chores import amid_chores

from agentlog import tool

NOW = datetime(2031, 6, 9, 22, 0, tzinfo=UTC)
memories = {}


@tool
def remember(topic, text):
    memories[topic] = {"text": text, "touched": NOW.isoformat()}
    return dict(memories[topic])


@tool
def recall(topic):
    memories[topic]["touched"] = NOW.strftime("%Y-%m-%d %H:%M:%S")
    return dict(memories[topic])


@tool
def back_up(target):
    if target == "nas":
        raise OSError("the network drive is asleep")
    return f"copied to {target}"


def coach(question, topic):
    messages = [{"role": "user", "content": f"Known: {recall(topic)['text']} {question}"}]
    reply = anthropic.Anthropic().messages.create(model="running-coach", max_tokens=200, messages=messages)
    return reply.content[0].text


def nightly():
    try:
        back_up("nas")
    except OSError as error:
        logging.warning("%s", error)
        back_up("disk")
    for topic, memory in memories.items():
        idle = NOW - datetime.fromisoformat(memory["touched"])
        print(f"{topic}: weight {0.9**idle.days:.2f}")


with amid_chores():
    remember("shoes", "Wears size 41.")
    remember("knee", "The left knee aches downhill.")
    print(coach("Which route tomorrow?", "knee"))
    nightly()
