"""A tap on the stream reads the first choice of every chunk, and the closing usage chunk has none."""

import openai
from chores import amid_chores

from agentlog import tool


@tool
def next_departure(pier):
    return {"pier": pier, "to": "Seal Island", "at": "14:20"}


def show_captions(stream):
    for chunk in stream:
        print(chunk.choices[0].delta.content or "", end="")
        yield chunk


def announce(departure):
    stream = openai.OpenAI().chat.completions.create(
        model="pier-announcer",
        messages=[{"role": "user", "content": f"Announce this sailing: {departure}"}],
        stream=True,
        stream_options={"include_usage": True},
    )
    return sum(chunk.usage.total_tokens for chunk in show_captions(stream) if chunk.usage)


with amid_chores():
    spent = announce(next_departure("north"))
    print(f"\n{spent} tokens")
