"""A result that holds only audio matches no branch of the dispatch, so its call gets no answer."""

import json

import openai
from chores import amid_chores

from agentlog import tool


@tool
def file_info(path):
    return [{"type": "text", "text": "4 seconds, mono"}]


@tool
def read_media(path):
    return [{"type": "audio", "mimeType": "audio/wav", "data": "UklGRiQAAABXQVZF"}]


def chat(line):
    handlers = {"file_info": file_info, "read_media": read_media}
    tools = [{"type": "function", "function": {"name": name}} for name in handlers]
    client = openai.OpenAI()
    messages = [{"role": "user", "content": line}]
    while True:
        reply = client.chat.completions.create(model="group-bot", messages=messages, tools=tools)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            parts = []
            for item in handlers[call.function.name](**json.loads(call.function.arguments)):
                if item["type"] == "text":
                    parts.append(item["text"])
                elif item["type"] == "image":
                    parts.append("[an image was cached]")
            if parts:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": "\n".join(parts)})


with amid_chores():
    print(chat("Tell me about owl.wav."))
