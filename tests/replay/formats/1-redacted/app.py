import json

import openai

import agentlog


@agentlog.tool
def lookup(ssn, first_pass):
    return {"ssn": ssn, "cvv": 123, "limit": "250"}


row = lookup("078-05-1120", first_pass="draft.md")
settings = "DEBUG=1\nSECRET_KEY=" + "made-up-7(value-9$of-ours"
prompt = f'{json.dumps(row)}\n{settings}\ncredentials="service-account.json"\nBy how much?'
messages = [{"role": "user", "content": prompt}]
reply = openai.OpenAI().chat.completions.create(model="gpt-4o-mini", messages=messages)
print(row["limit"] + int(reply.choices[0].message.content))
