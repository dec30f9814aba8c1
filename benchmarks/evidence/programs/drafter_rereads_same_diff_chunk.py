"""A reviewing agent asks for the same file again and again, though each read succeeds."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "read_chunk", "input_schema": {"type": "object"}}]
CHUNKS = {"chunk_1.diff": "--- kiln.py\n+++ kiln.py\n-    if heat > limit:\n+    if heat >= limit:\n"}
MAX_ROUNDS = 12


@tool
def read_chunk(path):
    return CHUNKS[path]


def draft_review(path):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": f"Read {path} and list your findings as JSON."}]
    for _ in range(MAX_ROUNDS):
        reply = client.messages.create(model="review-drafter", max_tokens=500, messages=messages, tools=TOOLS)
        use = reply.content[-1]
        if use.type != "tool_use":
            return json.loads(use.text)
        result = {"type": "tool_result", "tool_use_id": use.id, "content": read_chunk(**use.input)}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]
    raise RuntimeError(f"no review after {MAX_ROUNDS} rounds")


with amid_chores():
    print(draft_review("chunk_1.diff"))
