"""At its limit of nested calls a voice agent drops the tool list, which a history with calls needs."""

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "snow_depth", "input_schema": {"type": "object"}}]
MAX_NESTED_CALLS = 1


@tool
def transcribe(clip):
    return "How deep is the snow on the north run?"


@tool
def snow_depth(slope):
    return "62 cm"


def voice_turn(clip):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": transcribe(clip)}]
    depth = 0
    while True:
        offered = {"tools": TOOLS} if depth < MAX_NESTED_CALLS else {}
        reply = client.messages.create(model="piste-voice", max_tokens=200, messages=messages, **offered)
        use = reply.content[-1]
        if use.type != "tool_use":
            return use.text
        result = {"type": "tool_result", "tool_use_id": use.id, "content": snow_depth(**use.input)}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]
        depth += 1


with amid_chores():
    print(voice_turn("clip-0071.wav"))
