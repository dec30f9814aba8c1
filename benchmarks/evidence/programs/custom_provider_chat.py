"""A team chat whose administrator can add any provider with an OpenAI-style API."""

import json

import openai
from chores import amid_chores

from agentlog import tool


@tool
def provider_for(team):
    return {"model": "lantern-32b", "kind": "custom"}


@tool
def save_reply(team, text):
    return {"team": team, "characters": len(text)}


def stream_text(provider, messages):
    create = openai.OpenAI().chat.completions.with_streaming_response.create
    with create(model=provider["model"], messages=messages, stream=True) as response:
        lines = list(response.iter_lines())
    for line in lines:
        if line.startswith("data: ") and "[DONE]" not in line:
            yield json.loads(line[6:])["choices"][0]["delta"].get("content", "")


def chat(team, question):
    provider = provider_for(team)
    messages = [{"role": "user", "content": question}]
    text = "".join(stream_text(provider, messages))
    save_reply(team, text)
    return text


with amid_chores():
    print(chat("surveyors", "How many metres are in a furlong?") or "(empty reply)")
