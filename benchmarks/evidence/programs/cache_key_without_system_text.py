"""Nothing raises: a reply cache ignores the system text, so the children's guide gets the adults' wording."""

import json
from pathlib import Path

import anthropic
from chores import amid_chores

from agentlog import tool

AUDIENCES = {"adults": "Write for geologists.", "children": "Write for a child of six."}
replies = {}


@tool
def read_house_style(path):
    return json.loads(Path(path).read_text())


@tool
def cached_reply(system, question, longest):
    messages = [{"role": "user", "content": question}]
    key = json.dumps(messages)
    if key not in replies:
        reply = anthropic.Anthropic().messages.create(
            model="cave-guide", system=system, messages=messages, max_tokens=longest
        )
        replies[key] = reply.content[0].text
    return replies[key]


with amid_chores():
    try:
        style = read_house_style("house_style.local.json")
    except FileNotFoundError:
        style = {"longest": 120}
    panels = {
        audience: cached_reply(system, "What is a stalactite?", style["longest"])
        for audience, system in AUDIENCES.items()
    }
print(panels["children"])
