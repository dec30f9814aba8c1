"""A redactor splits the reply at a heading, which the model leaves out when a note names nobody."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool

RULE = "Swap private details for tags. Then write TAG KEY: and a JSON object from tag to detail."


@tool
def unfiled_notes():
    return ["Ring 555-0142 about the terrier's stitches.", "The kennel heater was serviced."]


@tool
def archive_note(text, key):
    return f"archived with {len(key)} tags"


def redact(note):
    reply = anthropic.Anthropic().messages.create(
        model="note-redactor", max_tokens=300, system=RULE, messages=[{"role": "user", "content": note}]
    )
    sections = reply.content[0].text.split("TAG KEY:")
    return sections[0].strip(), json.loads(sections[1])


with amid_chores():
    for note in unfiled_notes():
        print(archive_note(*redact(note)))
