"""An edit tool ignores a misnamed argument and reports success, so the agent makes one edit over and over."""

from pathlib import Path

import anthropic
from chores import amid_chores

from agentlog import tool

EDIT = {"type": "object", "properties": {name: {"type": "string"} for name in ("path", "find", "put")}}
TOOLS = [
    {"name": "amend_file", "input_schema": EDIT},
    {"name": "show_file", "input_schema": {"type": "object"}},
]


@tool
def amend_file(path, find, **options):
    text = Path(path).read_text()
    Path(path).write_text(text.replace(find, options.get("put", find)))
    return f"{text.count(find)} place changed."


@tool
def show_file(path):
    return Path(path).read_text()


def run(task, limit=8):
    client = anthropic.Anthropic()
    handlers = {"amend_file": amend_file, "show_file": show_file}
    messages = [{"role": "user", "content": task}]
    for _ in range(limit):
        reply = client.messages.create(
            model="handbook-editor", max_tokens=400, messages=messages, tools=TOOLS
        )
        uses = [block for block in reply.content if block.type == "tool_use"]
        if not uses:
            return reply.content[0].text
        results = [
            {"type": "tool_result", "tool_use_id": use.id, "content": handlers[use.name](**use.input)}
            for use in uses
        ]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    raise RuntimeError(f"the edit is not done after {limit} turns")


Path("handbook.md").write_text("# Travel\nClaims are due within 30 days.\n")
with amid_chores():
    print(run("In handbook.md, claims are now due within 45 days."))
