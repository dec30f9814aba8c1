"""The tool extracts no text, so the model asks for it."""

import json

from chores import ask

from agentlog import tool


@tool
def read_pdf(p):
    return ""


doc = read_pdf("invoice.pdf")
raw = ask(
    f"Extract the total as JSON from this invoice:\n{doc}",
    "It looks like the invoice text is missing. Please paste it.",
)
print(json.loads(raw))
