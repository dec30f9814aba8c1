"""A file's CRLF endings are hidden when it is read but not when it is edited, so one edit keeps failing."""

from pathlib import Path

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": name, "input_schema": {"type": "object"}} for name in ("show_source", "swap_text")]


@tool
def show_source(path):
    return Path(path).read_text(encoding="utf-8-sig")


@tool
def swap_text(path, old, new):
    stored = Path(path).read_bytes().decode()
    if old not in stored:
        return f"Nothing in {path} matches. Read it and try again."
    Path(path).write_bytes(stored.replace(old, new).encode())
    return "Swapped."


def run(task):
    client = anthropic.Anthropic()
    handlers = {"show_source": show_source, "swap_text": swap_text}
    messages = [{"role": "user", "content": task}]
    for _ in range(10):
        reply = client.messages.create(model="script-editor", max_tokens=400, messages=messages, tools=TOOLS)
        use = reply.content[-1]
        if use.type != "tool_use":
            return use.text
        result = {"type": "tool_result", "tool_use_id": use.id, "content": handlers[use.name](**use.input)}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]
    raise RuntimeError("stopped after 10 turns with the task open")


Path("backup_job.py").write_bytes(b"\xef\xbb\xbfimport shutil\r\n\r\ndef keep_days():\r\n    return 7\r\n")
with amid_chores():
    print(run("Make backup_job.py keep its copies for 30 days."))
