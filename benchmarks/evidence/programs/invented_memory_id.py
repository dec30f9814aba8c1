"""A model that merges memories updates one by a number that it was never shown."""

import json

from chores import ask, chores

from agentlog import tool


@tool
def similar_memories(fact):
    return [{"uuid": "m-7f3a", "text": "Lives in Graz"}, {"uuid": "m-91c0", "text": "Has a cat"}]


@tool
def update_memory(uuid, text):
    return "updated"


def main():
    chores()
    old = similar_memories("Moved to Linz")
    uuids = {str(number): memory["uuid"] for number, memory in enumerate(old)}
    shown = [{"id": str(number), "text": memory["text"]} for number, memory in enumerate(old)]
    actions = [{"id": "1", "text": "Has a cat named Mo"}, {"id": "12", "text": "Lives in Linz"}]
    reply = ask(f"Merge the new facts into {shown}", json.dumps({"memory": actions}), "memory-merger")
    chores()
    for action in json.loads(reply)["memory"]:
        update_memory(uuids[action["id"]], action["text"])


main()
