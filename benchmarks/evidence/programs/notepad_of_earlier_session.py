"""A coding agent that keeps working notes in its project folder."""

from pathlib import Path

import anthropic
from chores import chores

from agentlog import tool

NOTEPAD = Path("notepad.md")
TOOLS = [{"name": "add_note", "input_schema": {"type": "object"}}]


@tool
def add_note(text):
    with NOTEPAD.open("a") as file:
        print(text, file=file)
    return "noted"


@tool
def working_memory(session):
    return NOTEPAD.read_text() if NOTEPAD.exists() else ""


def run_session(session, task):
    reply = anthropic.Anthropic().messages.create(
        model="project-coder",
        max_tokens=300,
        system=f"Your working memory for this task:\n{working_memory(session)}",
        messages=[{"role": "user", "content": task}],
        tools=TOOLS,
    )
    for block in reply.content:
        if block.type == "tool_use":
            add_note(**block.input)
    return reply.content[0].text


NOTEPAD.unlink(missing_ok=True)
chores()
run_session("monday", "Move the invoices to the new ledger.")
chores()
print(run_session("tuesday", "Look into the colours of the map legend."))
chores()
