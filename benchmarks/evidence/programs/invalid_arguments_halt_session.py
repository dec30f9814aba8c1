"""A coding agent that checks each tool call against the tool's schema."""

import anthropic
import pydantic
from chores import amid_chores

from agentlog import tool

FILES = {"oven.cfg": [f"zone{number} = {180 + number}" for number in range(60)]}


class ReadArguments(pydantic.BaseModel):
    path: str
    offset: int = 0
    limit: int = 10


TOOLS = [{"name": "read_part", "input_schema": ReadArguments.model_json_schema()}]


@tool
def read_part(path, offset, limit):
    return "\n".join(FILES[path][offset : offset + limit])


def run(task):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": task}]
    while True:
        reply = client.messages.create(model="terminal-coder", max_tokens=300, messages=messages, tools=TOOLS)
        use = next((block for block in reply.content if block.type == "tool_use"), None)
        if use is None:
            return reply.content[0].text
        arguments = ReadArguments.model_validate(use.input)
        result = {"type": "tool_result", "tool_use_id": use.id, "content": read_part(**dict(arguments))}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


with amid_chores():
    print(run("How hot is zone 44 in oven.cfg?"))
