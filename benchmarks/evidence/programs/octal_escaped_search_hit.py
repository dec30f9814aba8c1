"""A code search gives a path with an accent in git's quoted form, and the reviewer cannot open that."""

from pathlib import Path

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": name, "input_schema": {"type": "object"}} for name in ("search_code", "read_code")]


def as_git_prints(path):
    if path.isascii():
        return path
    return '"' + "".join(chr(byte) if byte < 128 else f"\\{byte:o}" for byte in path.encode()) + '"'


@tool
def search_code(text):
    paths = [path for path in sorted(Path("shop").iterdir()) if text in path.read_text()]
    return "\n".join(as_git_prints(path.as_posix()) for path in paths)


@tool
def read_code(path):
    return Path(path).read_text()


def review(request):
    client = anthropic.Anthropic()
    handlers = {"search_code": search_code, "read_code": read_code}
    messages = [{"role": "user", "content": request}]
    while True:
        reply = client.messages.create(
            model="change-reviewer", max_tokens=500, messages=messages, tools=TOOLS
        )
        uses = [block for block in reply.content if block.type == "tool_use"]
        if not uses:
            return reply.content[0].text
        results = [
            {"type": "tool_result", "tool_use_id": use.id, "content": handlers[use.name](**use.input)}
            for use in uses
        ]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


Path("shop").mkdir(exist_ok=True)
Path("shop/basket.py").write_text("ITEMS = []\n")
Path("shop/größen.py").write_text("def shoe_size(cm): return round(cm * 1.5 + 2)\n")
with amid_chores():
    print(review("Review shoe_size."))
