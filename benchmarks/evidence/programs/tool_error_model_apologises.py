"""The tool reports an error, so the model answers in prose."""

import json

from chores import ask

from agentlog import tool


@tool
def fetch_invoice(i):
    return "Error: 503 Service Unavailable"


doc = fetch_invoice("INV-2211")
raw = ask(
    f"Extract the total as JSON from this invoice:\n{doc}",
    "The text is an error message and holds no invoice total.",
)
print(json.loads(raw))
