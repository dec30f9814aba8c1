"""Nothing raises: the agent repeats one search until it runs out of turns."""

from chores import ask, chores

from agentlog import tool


@tool
def search_docs(query):
    return []


chores()
for _ in range(12):
    search_docs(ask("What should be searched for?", "refund policy 2031"))
chores()
