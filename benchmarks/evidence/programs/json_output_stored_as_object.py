"""A transcript keeps a command's output as an object when it is JSON, and the viewer expects text."""

import contextlib
import json

import anthropic
from chores import amid_chores

from agentlog import tool

OUTPUTS = {"uptime": "up 12 days", "vents --status": '{"roof": "open", "side": "shut"}'}
TOOLS = [{"name": "run_command", "input_schema": {"type": "object"}}]
transcript = []


@tool
def run_command(line):
    if line not in OUTPUTS:
        raise OSError(f"{line}: command not found")
    return OUTPUTS[line]


@tool
def store_output(output):
    with contextlib.suppress(ValueError):
        output = json.loads(output)
    transcript.append(output)
    return output


def answer(call):
    result = {"type": "tool_result", "tool_use_id": call.id}
    try:
        output = run_command(**call.input)
    except OSError as error:
        return result | {"content": str(error), "is_error": True}
    store_output(output)
    return result | {"content": output}


def converse(text):
    client, messages = anthropic.Anthropic(), [{"role": "user", "content": text}]
    while True:
        reply = client.messages.create(model="glasshouse-ops", max_tokens=300, messages=messages, tools=TOOLS)
        if reply.stop_reason != "tool_use":
            return reply.content[0].text
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": [answer(call) for call in reply.content]})


def show_transcript():
    for output in transcript:
        print("  |", output.splitlines()[0])


with amid_chores():
    print(converse("Is the controller up, and are the vents open?"))
    show_transcript()
