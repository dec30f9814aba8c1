"""A stage returns the rules that a model wrote, and the next stage opens that text as if it were a path."""

import decimal
from pathlib import Path

import anthropic
from chores import amid_chores

from agentlog import tool

ENTRY_FEES = {"juniors": "4.50", "veterans": "free", "open": "9.00"}


@tool
def parse_fee(text):
    return str(decimal.Decimal(text))


@tool
def draw_up_rules(event):
    prompt = {"role": "user", "content": f"Write the rules of the {event}, one a line."}
    reply = anthropic.Anthropic().messages.create(model="rule-writer", messages=[prompt], max_tokens=300)
    Path("rules.txt").write_text(reply.content[0].text)
    return reply.content[0].text


@tool
def count_rules(path):
    return len(Path(path).read_text().splitlines())


def fee_of(section):
    try:
        return parse_fee(ENTRY_FEES[section])
    except decimal.InvalidOperation:
        return "0"


with amid_chores():
    fees = {section: fee_of(section) for section in ENTRY_FEES}
    print(f"{len(fees)} sections, {count_rules(draw_up_rules('village chess open'))} rules")
