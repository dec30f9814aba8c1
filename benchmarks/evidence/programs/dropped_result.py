"""The harness keeps only the last of two tool results, and the provider refuses the request."""

import json

import openai
from chores import chores

from agentlog import tool


@tool
def get_weather(city):
    return {"city": city, "celsius": len(city) + 3}


def main():
    create = openai.OpenAI().chat.completions.create
    messages = [{"role": "user", "content": "Is Porto or Tallinn warmer?"}]
    message = create(model="travel-agent", messages=messages).choices[0].message
    for call in message.tool_calls:
        result = get_weather(**json.loads(call.function.arguments))
    chores()
    messages += [message, {"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)}]
    print(create(model="travel-agent", messages=messages).choices[0].message.content)


chores()
main()
