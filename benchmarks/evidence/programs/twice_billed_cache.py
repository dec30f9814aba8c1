"""Nothing raises: cached tokens are part of a prompt's count, and are billed again on top of it."""

import openai
from chores import chores

from agentlog import tool


@tool
def price_list(model):
    return {"per": 1_000_000, "input": 10, "cached_input": 1, "output": 40}


@tool
def bill_tenant(tenant, dollars):
    return f"{tenant} owes {dollars}"


def cost(usage, prices):
    total = (
        usage.prompt_tokens * prices["input"]
        + usage.prompt_tokens_details.cached_tokens * prices["cached_input"]
        + usage.completion_tokens * prices["output"]
    )
    return total / prices["per"]


def consult(question):
    messages = [{"role": "user", "content": question}]
    return openai.OpenAI().chat.completions.create(model="tax-adviser", messages=messages).usage


chores()
usages = [consult(question) for question in ("Is the van deductible?", "And its fuel?")]
chores()
prices = price_list("tax-adviser")
print(bill_tenant("bakery", round(sum(cost(usage, prices) for usage in usages), 2)))
