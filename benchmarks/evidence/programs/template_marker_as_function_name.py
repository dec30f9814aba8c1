"""A local model's chat template leaks into the name of the function that it calls."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "execute_service", "parameters": {"type": "object"}}}]


@tool
def exposed_devices():
    return [{"entity": "fan.greenhouse", "state": "off"}, {"entity": "switch.pond_pump", "state": "on"}]


@tool
def execute_service(entity, service):
    return f"{entity}: {service} done"


def converse(line):
    functions = {"execute_service": execute_service}
    messages = [
        {"role": "system", "content": f"You run a smart home with these devices: {exposed_devices()}"},
        {"role": "user", "content": line},
    ]
    reply = openai.OpenAI().chat.completions.create(model="home-local-8b", messages=messages, tools=TOOLS)
    function = reply.choices[0].message.tool_calls[0].function
    if function.name not in functions:
        raise LookupError(f"no function is called {function.name}")
    return functions[function.name](**json.loads(function.arguments))


with amid_chores():
    print(converse("Start the greenhouse fan."))
