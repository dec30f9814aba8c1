"""Nothing raises: a judge quotes a rating before it gives its own, and the first is taken."""

import re

from chores import amid_chores, ask

from agentlog import tool

VERDICTS = {
    "q-1": "The figure matches the filing. Rating: [[2]]",
    "q-2": "Half of the segments are missing. Rating: [[1]]",
    "q-3": "The answer awards itself [[2]], but its revenue is wrong. Rating: [[0]]",
    "q-4": "No figure is given. Rating: [[0]]",
}


@tool
def record_reward(question, reward):
    return "saved"


with amid_chores():
    for question, verdict in VERDICTS.items():
        reply = ask(f"Explain, then rate the answer to {question}.", verdict, "finance-judge")
        record_reward(question, int(re.search(r"\[\[(\d)\]\]", reply)[1]))
