"""An editor's chat goes from the built-in provider to the user's own key, with memory switched on."""

import anthropic
from chores import amid_chores

from agentlog import tool

SCHEMA = {"type": "object"}


@tool
def workspace_tools(workspace):
    return [{"name": name, "input_schema": SCHEMA} for name in ("open_buffer", "memory", "run_task")]


def built_in(tools, messages):
    return anthropic.Anthropic().messages.create(
        model="bundled-chat", max_tokens=500, tools=tools, messages=messages
    )


def own_key(tools, messages):
    native = [{"type": "memory_20250818", "name": "memory"}]
    return anthropic.Anthropic().messages.create(
        model="own-key-chat", max_tokens=500, tools=[*tools, *native], messages=messages
    )


def main():
    tools = workspace_tools("orchard")
    built_in(tools, [{"role": "user", "content": "Note that I indent with tabs."}])
    print(own_key(tools, [{"role": "user", "content": "How do I indent?"}]).content[0].text)


with amid_chores():
    main()
