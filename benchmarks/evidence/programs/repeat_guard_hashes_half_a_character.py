"""A scraped review ends in half a character, and the guard against repeats cannot encode it for its hash."""

import hashlib
import json

import anthropic
from chores import amid_chores

from agentlog import tool

PAGES = {1: '{"teaser": "Clean showers, flat pitches"}', 2: '{"teaser": "Lovely lake view \\ud83c"}'}
TOOLS = [{"name": "scrape_review", "input_schema": {"type": "object"}}]
seen = set()


@tool
def scrape_review(page):
    return json.loads(PAGES[page])["teaser"]


def guarded(result):
    digest = hashlib.sha1(result.encode()).hexdigest()
    if digest in seen:
        return "You have read this already."
    seen.add(digest)
    return result


def main():
    client, messages = anthropic.Anthropic(), [{"role": "user", "content": "Is the campsite any good?"}]
    while True:
        reply = client.messages.create(model="camp-scout", max_tokens=300, messages=messages, tools=TOOLS)
        if reply.stop_reason != "tool_use":
            return reply.content[0].text
        results = [
            {"type": "tool_result", "tool_use_id": call.id, "content": guarded(scrape_review(**call.input))}
            for call in reply.content
        ]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


with amid_chores():
    print(main())
