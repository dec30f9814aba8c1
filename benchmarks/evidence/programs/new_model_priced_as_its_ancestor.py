"""Nothing raises: prices are found by prefix, so a cheap new model is billed at the old flagship's rate."""

import openai
from chores import amid_chores

from agentlog import tool

CENTS_PER_THOUSAND = {"quill-2": 60, "quill-2-turbo": 20, "quill-2.5-lite-preview": 1}
client = openai.OpenAI(max_retries=0)


@tool
def rate_for(model):
    row = max((name for name in CENTS_PER_THOUSAND if model.startswith(name)), key=len)
    return {"row": row, "cents": CENTS_PER_THOUSAND[row]}


@tool
def bill(customer, tokens, cents):
    return f"{customer} owes {tokens * cents // 1000} cents"


@tool
def defer_job(job):
    return "kept for the night batch"


def complete(model, prompt):
    return client.chat.completions.create(model=model, messages=[{"role": "user", "content": prompt}])


with amid_chores():
    reply = complete("quill-2.5-lite", "Write a blurb for a book about lighthouses.")
    invoice = bill("press-12", reply.usage.total_tokens, rate_for(reply.model)["cents"])
    try:
        complete("house-indexer", "Suggest shelf keywords for the spring catalogue.")
    except openai.RateLimitError:
        defer_job("spring keywords")
print(invoice)
