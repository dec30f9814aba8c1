"""A chat is saved without the result of the provider's own fetch tool, and is refused once it is reopened."""

import json
from pathlib import Path

import anthropic
from chores import chores

from agentlog import tool

TOOLS = [{"type": "web_fetch_20250910", "name": "web_fetch"}]
STORED_BLOCKS = {"text", "tool_use", "tool_result", "server_tool_use"}


@tool
def save_chat(name, messages):
    kept = [
        {
            "role": each["role"],
            "content": [block for block in each["content"] if block["type"] in STORED_BLOCKS],
        }
        for each in messages
    ]
    Path(f"{name}.json").write_text(json.dumps(kept))


@tool
def reopen_chat(name):
    return json.loads(Path(f"{name}.json").read_text())


def send(messages, text):
    messages = [*messages, {"role": "user", "content": [{"type": "text", "text": text}]}]
    reply = anthropic.Anthropic().messages.create(
        model="desk-chat", max_tokens=500, messages=messages, tools=TOOLS
    )
    return [*messages, {"role": "assistant", "content": [block.to_dict() for block in reply.content]}]


def main():
    chores()
    save_chat("lido", send([], "When does the lido open? See https://lido.example/hours"))
    chores()
    print(send(reopen_chat("lido"), "And on Sundays?")[-1]["content"][-1]["text"])


main()
