"""An assistant that sets one-off jobs, and the ticker that runs them."""

import json
from datetime import datetime, timedelta
from itertools import pairwise

import anthropic
from chores import amid_chores

from agentlog import tool

NOW = datetime(2031, 9, 18, 16, 42, 5)
TOOLS = [{"name": "create_job", "description": "when: ISO time", "input_schema": {"type": "object"}}]
client = anthropic.Anthropic()
jobs = []


@tool
def load_profile(user):
    raise FileNotFoundError(f"profiles/{user}.toml")


@tool
def create_job(when, text):
    jobs.append({"when": datetime.fromisoformat(when), "text": text})
    return {"job": len(jobs), "state": "scheduled", "when": when}


@tool
def run_due(since, until):
    first, last = datetime.fromisoformat(since), datetime.fromisoformat(until)
    return [job["text"] for job in jobs if first < job["when"] <= last]


def chat(user, text):
    try:
        tone = load_profile(user)["tone"]
    except FileNotFoundError:
        tone = "brief"
    system = f"Be {tone}. Today is {NOW:%Y-%m-%d}."
    messages = [{"role": "user", "content": text}]
    while True:
        reply = client.messages.create(
            model="day-aide", max_tokens=200, system=system, messages=messages, tools=TOOLS
        )
        use = reply.content[-1]
        if use.type != "tool_use":
            return use.text
        made = json.dumps(create_job(**use.input))
        result = {"type": "tool_result", "tool_use_id": use.id, "content": made}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


with amid_chores():
    chat("guest-12", "In 45 seconds, tell me to drain the noodles.")
    ticks = [(NOW + timedelta(seconds=30 * count)).isoformat() for count in range(5)]
    fired = [text for since, until in pairwise(ticks) for text in run_due(since, until)]
    print(fired[0] if fired else "Nothing fired.")
