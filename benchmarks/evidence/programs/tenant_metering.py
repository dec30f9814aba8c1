"""Streams replies for tenants and keeps account of their tokens."""

import openai
from chores import amid_chores

from agentlog import tool

ledger = {}


@tool
def route_for(tenant):
    return {"tenant": tenant, "model": "harbour-7b"}


@tool
def charge(tenant, tokens_in, tokens_out):
    ledger[tenant] = ledger.get(tenant, 0) + tokens_in + tokens_out
    return ledger[tenant]


def serve(tenant, prompt):
    stream = openai.OpenAI().chat.completions.create(
        model=route_for(tenant)["model"],
        messages=[{"role": "user", "content": prompt}],
        stream=True,
        stream_options={"include_usage": True},
    )
    pieces, tokens_in, tokens_out = [], 0, 0
    for chunk in stream:
        pieces += [choice.delta.content or "" for choice in chunk.choices]
        if chunk.usage:
            tokens_in += chunk.usage.prompt_tokens
            tokens_out += chunk.usage.completion_tokens
    charge(tenant, tokens_in, tokens_out)
    return "".join(pieces)


with amid_chores():
    serve("florist", "Write a slogan for a flower stall.")
    print(ledger["florist"], "tokens used")
