"""The code parses the summary rather than the JSON reply."""

import json

from chores import ask

summary = ask(
    "Summarise in one sentence: the parcel arrived late and wet.",
    "The customer got a late, wet parcel.",
    "summariser",
)
labels = ask("Return JSON labels for: " + summary, '{"labels": ["late", "damaged"]}', "labeller")
data = json.loads(summary)
print(data["labels"])
