"""To wait for a child agent, the model calls the tool that waits for a code cell."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [
    {"type": "function", "name": name, "parameters": {"type": "object"}}
    for name in ("start_child", "await_child", "await_cell")
]
children = {}
cells = {}


@tool
def start_child(name, task):
    children[name] = "Two packages are under the GPL."
    return f"{name} is running"


@tool
def await_child(name):
    return children[name]


@tool
def await_cell(cell):
    if cell not in cells:
        raise LookupError(f"there is no code cell called {cell}")
    return cells[cell]


def run(task):
    client = openai.OpenAI()
    handlers = {"start_child": start_child, "await_child": await_child, "await_cell": await_cell}
    items = [{"role": "user", "content": task}]
    while True:
        response = client.responses.create(model="root-coordinator", input=items, tools=TOOLS)
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        items += [item.to_dict() for item in response.output]
        for call in calls:
            output = handlers[call.name](**json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": output})


with amid_chores():
    print(run("Have a child agent check our dependencies."))
