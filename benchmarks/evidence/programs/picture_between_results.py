"""Each picture's caption is sent straight after its result, which parts the results of two parallel calls."""

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "open_picture", "input_schema": {"type": "object"}}]


@tool
def open_picture(path):
    return {"caption": f"{path}, 640 by 480", "png": "iVBORw0KGgo="}


def messages_for(use):
    picture = open_picture(**use.input)
    source = {"type": "base64", "media_type": "image/png", "data": picture["png"]}
    result = {"type": "tool_result", "tool_use_id": use.id, "content": "The picture follows."}
    shown = [{"type": "image", "source": source}, {"type": "text", "text": picture["caption"]}]
    return [{"role": "user", "content": [result]}, {"role": "user", "content": shown}]


def run(task):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": task}]
    while True:
        reply = client.messages.create(model="layout-checker", max_tokens=400, messages=messages, tools=TOOLS)
        uses = [block for block in reply.content if block.type == "tool_use"]
        if not uses:
            return reply.content[0].text
        messages.append({"role": "assistant", "content": reply.content})
        for use in uses:
            messages += messages_for(use)


with amid_chores():
    print(run("What differs between the two shots of the basket page?"))
