"""Asked for its second finding as JSON, a research agent says that it has already given it."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool


@tool
def open_signals(product):
    return ["Coupons fail at checkout", "Invoices arrive twice"]


def json_in(text):
    start, end = text.find("{"), text.rfind("}")
    if start < 0:
        raise ValueError("the turn holds no JSON object")
    return json.loads(text[start : end + 1])


def research(product):
    client = anthropic.Anthropic()
    messages, findings = [], []
    for signal in open_signals(product):
        messages.append({"role": "user", "content": f"Look into this and answer in JSON: {signal}"})
        reply = client.messages.create(model="signal-researcher", max_tokens=600, messages=messages)
        messages.append({"role": "assistant", "content": reply.content})
        findings.append(json_in(reply.content[0].text))
    return findings


with amid_chores():
    print([finding["cause"] for finding in research("webshop")])
