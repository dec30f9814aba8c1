"""A full context is turned into an assistant's message, and the loop sends that as the last one."""

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "dump_table", "input_schema": {"type": "object"}}]
client = anthropic.Anthropic()


@tool
def dump_table(name):
    return "\n".join(f"{row},crate {row * 7 % 311},shelf {row % 40}" for row in range(1500))


def generate(messages):
    try:
        reply = client.messages.create(model="task-solver", max_tokens=600, messages=messages, tools=TOOLS)
    except anthropic.BadRequestError as error:
        if "too long" not in str(error):
            raise
        return [{"type": "text", "text": "The context is full."}]
    return [block.to_dict() for block in reply.content]


def solve(task, limit=6):
    messages = [{"role": "user", "content": task}]
    for _ in range(limit):
        blocks = generate(messages)
        messages.append({"role": "assistant", "content": blocks})
        if blocks[0].get("text", "").startswith("ANSWER"):
            return blocks[0]["text"]
        results = [
            {"type": "tool_result", "tool_use_id": block["id"], "content": dump_table(**block["input"])}
            for block in blocks
            if block["type"] == "tool_use"
        ]
        if results:
            messages.append({"role": "user", "content": results})
    return "unsolved"


with amid_chores():
    print(solve("Which shelf has the most crates? Begin your last message with ANSWER."))
