"""A coding agent changes a limit in an old shop's source, and the shop's menu is built."""

import json
from pathlib import Path

import openai
from chores import chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "swap_text", "parameters": {"type": "object"}}}]
PRICES = {"Crème brûlée": 6, "Scone": 3}
Path("shop.ini").write_text("special=Crème brûlée\nmax_order=12\n", encoding="latin-1")


@tool
def swap_text(path, old, new):
    text = Path(path).read_text(encoding="utf-8", errors="replace").replace(old, new)
    Path(path).write_text(text, encoding="utf-8")
    return f"{path} now reads:\n{text}"


@tool
def load_shop(path):
    return dict(line.split("=") for line in Path(path).read_text(encoding="latin-1").splitlines())


def edit(task):
    messages = [{"role": "user", "content": task}]
    reply = openai.OpenAI().chat.completions.create(model="shop-coder", messages=messages, tools=TOOLS)
    for call in reply.choices[0].message.tool_calls:
        swap_text(**json.loads(call.function.arguments))


def main():
    chores()
    edit("Let customers order up to twenty items. The limit is in shop.ini.")
    chores()
    shop = load_shop("shop.ini")
    print(PRICES[shop["special"]] * int(shop["max_order"]))


main()
