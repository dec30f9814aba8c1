"""A model drafts a helper agent without the list of its tools, and the builder reads that list."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLBOX = {"tide_table": "Gives the tides.", "berth_map": "Shows the free berths."}
BRIEF = "Draft a helper as JSON with the keys name, duty and equipment. Equipment comes from: "


@tool
def register_helper(name, duty, tools):
    return f"{name} registered with {', '.join(tools)}"


def draft(need):
    messages = [{"role": "system", "content": BRIEF + ", ".join(TOOLBOX)}, {"role": "user", "content": need}]
    reply = openai.OpenAI().chat.completions.create(
        model="helper-drafter", messages=messages, response_format={"type": "json_object"}
    )
    return json.loads(reply.choices[0].message.content)


def build(design):
    tools = {name: TOOLBOX[name] for name in design["equipment"]}
    return register_helper(design["name"], design["duty"], tools)


with amid_chores():
    for need in ("Someone to assign moorings.", "Someone to welcome visiting crews."):
        print(build(draft(need)))
