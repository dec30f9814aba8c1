"""A knowledge base takes in a note by having a model extract its entities, and is later asked about one."""

import json

from chores import chores

from agentlog import llm_call, tool

graph = {}


def complete(prompt):
    with llm_call("graph-miner", prompt):
        raise ConnectionError("the model host is unreachable")


@tool
def extract_entities(text):
    for _ in range(3):
        try:
            return {"entities": json.loads(complete(f"List the entities as JSON: {text}")), "meta": {}}
        except ConnectionError as error:
            problem = str(error)
    return {"entities": {}, "meta": {"error": problem}}


@tool
def take_in(text):
    entities = extract_entities(text)["entities"]
    graph.update(entities)
    return {"state": "completed", "entity_count": len(entities)}


@tool
def describe(name):
    return graph.get(name, f"Nothing is known about {name}.")


chores()
receipt = take_in("Halvard Lunde runs the ferry workshop at Skarvik.")
chores()
print(describe("Halvard Lunde") if receipt["state"] == "completed" else "The note was not taken in.")
