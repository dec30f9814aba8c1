"""An agent plays a trading game, and drops its oldest scans when it reckons that the window is filling."""

import json

import openai
from chores import amid_chores

from agentlog import tool

WINDOW = 2000
CHARACTERS_PER_TOKEN = 3


@tool
def scan_market(station):
    return {"station": station, "bids": [{"i": f"{lot * 7919:x}", "q": lot % 9} for lot in range(10, 60)]}


def fitted(messages):
    while sum(len(message["content"]) for message in messages) / CHARACTERS_PER_TOKEN > WINDOW * 0.8:
        del messages[1:3]
    return messages


def play(stations):
    client = openai.OpenAI()
    messages = [{"role": "system", "content": "You haul ore. Say whether to sell or fly on."}]
    for station in stations:
        messages.append({"role": "user", "content": json.dumps(scan_market(station))})
        reply = client.chat.completions.create(model="ore-hauler", messages=fitted(messages))
        messages.append({"role": "assistant", "content": reply.choices[0].message.content})
    return messages[-1]["content"]


with amid_chores():
    print(play(["Vesta", "Pallas", "Hygiea"]))
