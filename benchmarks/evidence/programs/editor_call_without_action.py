"""The model leaves the action out of a call to the menu editor, and the dispatcher branches on it."""

import json

import openai
from chores import amid_chores

from agentlog import tool

MENUS = {"lunch.txt": "Leek soup 6.50\nBarley salad 8.00"}
EDITOR = {"name": "menu_editor", "parameters": {"type": "object", "required": ["action", "file"]}}


@tool
def show_menu(file):
    if file not in MENUS:
        raise FileNotFoundError(f"no menu is called {file}; there is {', '.join(MENUS)}")
    return MENUS[file]


@tool
def amend_menu(file, old, new):
    MENUS[file] = MENUS[file].replace(old, new)
    return "amended"


def dispatch(arguments):
    try:
        if arguments["action"] == "show":
            return show_menu(arguments["file"])
        return amend_menu(arguments["file"], arguments["old"], arguments["new"])
    except FileNotFoundError as error:
        return str(error)


def main():
    client = openai.OpenAI()
    messages = [{"role": "user", "content": "The soup now costs seven."}]
    while True:
        reply = client.chat.completions.create(
            model="canteen-clerk", messages=messages, tools=[{"type": "function", "function": EDITOR}]
        )
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = dispatch(json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


with amid_chores():
    print(main())
