"""An agent that answers with the help of one tool. It knows nothing of agentlog.

Run it with OPENAI_API_KEY set, or with OPENAI_BASE_URL pointing at any compatible server:

    AGENTLOG_TOOLS='app:get_*' agentlog run -- python app.py
    agentlog steps
"""

import json
import os

from openai import OpenAI

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_weather",
            "description": "The weather in a city now.",
            "parameters": {
                "type": "object",
                "properties": {"city": {"type": "string"}},
                "required": ["city"],
            },
        },
    }
]


def get_weather(city):
    return {"city": city, "sky": "sunny", "celsius": 21}


def main():
    client = OpenAI()
    messages = [{"role": "user", "content": "What is the weather in Paris? Use the tool."}]
    for _ in range(4):
        reply = client.chat.completions.create(
            model=os.environ.get("MODEL", "gpt-4o-mini"), messages=messages, tools=TOOLS, max_tokens=60
        )
        message = reply.choices[0].message
        if not message.tool_calls:
            print(message.content)
            return
        messages.append(message)
        for call in message.tool_calls:
            result = get_weather(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


if __name__ == "__main__":
    main()
