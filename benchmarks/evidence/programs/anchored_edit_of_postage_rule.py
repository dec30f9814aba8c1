"""A coding agent changes a postage rule with a line-anchored edit tool, and the tests are run."""

import json

import openai
from chores import chores

from agentlog import tool

SCHEMA = {"type": "object", "properties": {name: {} for name in ("path", "first", "last", "lines")}}
ABOUT = "Replace the lines from first to last. Without last, one line is replaced."
TOOLS = [{"type": "function", "function": {"name": "put_lines", "description": ABOUT, "parameters": SCHEMA}}]
files = {"postage.py": ["# Postage rules", "def postage(grams):", "    return 95"]}


@tool
def show_file(path):
    return "\n".join(f"{number}| {line}" for number, line in enumerate(files[path], 1))


@tool
def put_lines(path, first, lines, last=None):
    files[path][first - 1 : last or first] = lines
    return f"edited {path}, which has {len(files[path])} lines"


@tool
def test_postage(grams, expected):
    module = {}
    exec("\n".join(files["postage.py"]), module)
    charged = module["postage"](grams)
    assert charged == expected, f"charged {charged}, not {expected}"
    return "passed"


def main():
    chores()
    messages = [{"role": "user", "content": f"Charge 240 above 100 grams.\n{show_file('postage.py')}"}]
    reply = openai.OpenAI().chat.completions.create(model="line-editor", messages=messages, tools=TOOLS)
    for call in reply.choices[0].message.tool_calls:
        put_lines(**json.loads(call.function.arguments))
    chores()
    print(test_postage(350, 240))


main()
