"""Reads uploaded till slips into a book of expenses."""

import hashlib
import json

import openai
from chores import amid_chores

from agentlog import tool

SLIPS = {
    "slip-1.jpg": "CORNER FUEL total 48.10 tax 8.02",
    "slip-1-copy.jpg": "CORNER FUEL total 48.10 tax 8.02",
    "slip-2.jpg": "TIMBER YARD total 12,480.00 tax 2,080.00",
}
SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}, "tax": {"type": "number"}}}
TOOLS = [{"type": "function", "function": {"name": "book_expense", "parameters": SCHEMA}}]
client = openai.OpenAI()
seen = set()
book = []


@tool
def scan_slip(name):
    return SLIPS[name]


@tool
def claim_fingerprint(digest):
    if digest in seen:
        raise FileExistsError(f"slip {digest} was uploaded before")
    seen.add(digest)


@tool
def book_expense(total, tax):
    book.append((total, tax))


def process(name):
    text = scan_slip(name)
    try:
        claim_fingerprint(hashlib.sha256(text.encode()).hexdigest()[:8])
    except FileExistsError:
        return
    messages = [{"role": "user", "content": f"Book this slip:\n{text}"}]
    reply = client.chat.completions.create(model="slip-reader", messages=messages, tools=TOOLS)
    book_expense(**json.loads(reply.choices[0].message.tool_calls[0].function.arguments))


with amid_chores():
    for name in SLIPS:
        process(name)
    print(len(book), "slips booked")
