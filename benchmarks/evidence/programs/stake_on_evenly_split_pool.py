"""The nudge that should part two equal pools is lost in their size, so the stake's formula divides by 0."""

import json

import openai
from chores import amid_chores

from agentlog import tool


@tool
def fetch_market(market):
    return {"question": "Will the canal freeze by February?", "yes_pool": 7e18, "no_pool": 7e18}


def forecast(question):
    messages = [{"role": "user", "content": f"Give p_yes as JSON. {question}"}]
    reply = openai.OpenAI().chat.completions.create(model="market-forecaster", messages=messages)
    return json.loads(reply.choices[0].message.content)["p_yes"]


def stake(yes_pool, no_pool, p_yes):
    if yes_pool == no_pool:
        no_pool += 1e-10
    edge = p_yes - no_pool / (yes_pool + no_pool)
    numerator = edge * (yes_pool - no_pool) * (yes_pool + no_pool)
    denominator = yes_pool**2 - no_pool**2
    return numerator / denominator


with amid_chores():
    market = fetch_market("canal-ice")
    share = stake(market["yes_pool"], market["no_pool"], forecast(market["question"]))
    print(f"Stake {share:.0%} of the purse.")
