"""A note taker sums a meeting up in the language that was spoken, and shows the summary by section."""

import anthropic
from chores import chores

from agentlog import tool

HEADINGS = {"## Overview": "overview", "## Decisions": "decisions"}


@tool
def transcribe(recording):
    return {"language": "German", "text": "Wir verschieben das Sommerfest auf den 19. Juli."}


@tool
def read_sections(markdown):
    sections, current = dict.fromkeys(HEADINGS.values(), ""), None
    for line in markdown.splitlines():
        if line.startswith("## "):
            current = HEADINGS.get(line)
        elif current:
            sections[current] += line
    return sections


def take_minutes(recording):
    heard = transcribe(recording)
    prompt = f"Write minutes in {heard['language']}, under Overview and Decisions.\n{heard['text']}"
    reply = anthropic.Anthropic().messages.create(
        model="minute-taker", max_tokens=400, messages=[{"role": "user", "content": prompt}]
    )
    return read_sections(reply.content[0].text)


chores()
minutes = take_minutes("committee.wav")
chores()
print(minutes["decisions"] or "These minutes are empty.")
