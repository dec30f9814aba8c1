"""A model writes a line number as a string, and the editor compares it with a number."""

from pathlib import Path

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [
    {"name": "view_file", "input_schema": {"type": "object"}},
    {"name": "insert_after", "input_schema": {"type": "object", "properties": {"line": {"type": "integer"}}}},
]


@tool
def view_file(path):
    return "".join(
        f"{number}: {text}\n" for number, text in enumerate(Path(path).read_text().splitlines(), 1)
    )


@tool
def insert_after(path, line, text):
    lines = Path(path).read_text().splitlines()
    if line > len(lines):
        return "The file is shorter than that."
    Path(path).write_text("\n".join([*lines[:line], text, *lines[line:]]) + "\n")
    return "Inserted."


def run(task):
    client = anthropic.Anthropic()
    handlers = {"view_file": view_file, "insert_after": insert_after}
    messages = [{"role": "user", "content": task}]
    while True:
        reply = client.messages.create(model="patch-agent", max_tokens=500, messages=messages, tools=TOOLS)
        uses = [block for block in reply.content if block.type == "tool_use"]
        if not uses:
            return reply.content[0].text
        results = [
            {"type": "tool_result", "tool_use_id": use.id, "content": handlers[use.name](**use.input)}
            for use in uses
        ]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


Path("limits.ini").write_text("[upload]\nmax_mb = 20\n[login]\ntries = 5\n")
with amid_chores():
    print(run("Give uploads a timeout of 45 s in limits.ini."))
