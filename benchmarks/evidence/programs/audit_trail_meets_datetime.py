"""A tool's result holds a datetime, which the agent's audit trail cannot write as JSON."""

import datetime
import json

import openai
from chores import amid_chores

from agentlog import tool


@tool
def charger_status(bay):
    if bay == 2:
        raise TimeoutError("the charger in bay 2 is asleep")
    return {"bay": bay, "free": True}


@tool
def cheapest_hour(bay):
    return {"pence": 7, "starts": datetime.datetime(2031, 5, 6, 2, 30)}


TOOLS = {"charger_status": charger_status, "cheapest_hour": cheapest_hour}
OFFERED = [{"type": "function", "function": {"name": name}} for name in TOOLS]
audit_trail = []


def respond(request):
    client, messages = openai.OpenAI(), [{"role": "user", "content": request}]
    while True:
        reply = client.chat.completions.create(model="charge-planner", messages=messages, tools=OFFERED)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            try:
                result = TOOLS[call.function.name](**json.loads(call.function.arguments))
            except TimeoutError as asleep:
                result = {"unavailable": str(asleep)}
            audit_trail.append(json.dumps(result))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": str(result)})


with amid_chores():
    print(respond("Find me a free charger and the cheapest time to use it."))
