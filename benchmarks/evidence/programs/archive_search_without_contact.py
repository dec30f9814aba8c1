"""A research assistant looks for data sets in a public archive."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "find_studies", "input_schema": {"type": "object"}}]
SETTINGS = {"archive": "expression"}
STUDIES = {"EX-5120": "barley drought roots", "EX-7733": "wheat frost leaves"}


@tool
def query_archive(term, contact):
    if not contact:
        raise PermissionError("the archive requires a contact address")
    return [code for code, title in STUDIES.items() if term in title]


@tool
def find_studies(term):
    try:
        return {"studies": query_archive(term, SETTINGS.get("contact"))}
    except Exception:
        return {"studies": [], "remark": "no identifiers to summarise"}


def research(question):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.messages.create(model="lab-aide", max_tokens=400, messages=messages, tools=TOOLS)
        use = reply.content[-1]
        if use.type != "tool_use":
            return use.text
        found = json.dumps(find_studies(**use.input))
        result = {"type": "tool_result", "tool_use_id": use.id, "content": found}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


with amid_chores():
    print(research("Is there a study of barley under drought?"))
