"""A model writes a NUL escape in one of the memories that it derives, and the store refuses them all."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "note_down", "parameters": {"type": "object"}}}]
table = []


class DataError(Exception):
    pass


@tool
def recent_messages(person):
    return ["I have moved to Nantes.", "Most mornings I work from a coffee house."]


@tool
def insert_memories(person, memories):
    if any("\0" in memory for memory in memories):
        raise DataError("a text column cannot hold the byte 0x00")
    table.extend((person, memory) for memory in memories)
    return len(memories)


def derive(person):
    prompt = "Note what these say of their writer:\n" + "\n".join(recent_messages(person))
    reply = openai.OpenAI().chat.completions.create(
        model="memory-deriver", messages=[{"role": "user", "content": prompt}], tools=TOOLS
    )
    arguments = json.loads(reply.choices[0].message.tool_calls[0].function.arguments)
    return insert_memories(person, [memory.strip() for memory in arguments["memories"]])


with amid_chores():
    print(derive("yann"))
