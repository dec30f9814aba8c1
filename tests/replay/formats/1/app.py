import json

import openai

import agentlog


@agentlog.tool
def lookup(customer):
    if customer == "C-0":
        raise LookupError("no such customer")
    return {"id": customer, "tiers": (1, 2), "limit": "250"}


client = openai.OpenAI()
messages = [{"role": "user", "content": "Whose limit should be raised?"}]
reply = client.chat.completions.create(model="gpt-4o-mini", messages=messages).choices[0].message
try:
    lookup("C-0")
except LookupError:
    row = lookup(json.loads(reply.content)["customer"])
messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": "By how much?"}]
stream = client.chat.completions.create(model="gpt-4o-mini", messages=messages, stream=True)
amount = "".join(chunk.choices[0].delta.content or "" for chunk in stream if chunk.choices)
print(row["limit"] + int(amount))
