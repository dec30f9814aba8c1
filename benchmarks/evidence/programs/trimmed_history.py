"""Trimming a history drops its system prompt, so a later reply is prose where JSON was wanted."""

import json

import openai
from chores import chores

client = openai.OpenAI()
history = [{"role": "system", "content": "Answer in JSON with the key sentiment."}]


def classify(text):
    history.append({"role": "user", "content": text})
    reply = client.chat.completions.create(model="classifier", messages=history[-4:])
    history.append({"role": "assistant", "content": reply.choices[0].message.content})
    return reply.choices[0].message.content


def tally(replies):
    return [json.loads(reply)["sentiment"] for reply in replies]


chores()
answers = [classify(text) for text in ("Great value", "Arrived broken", "Does the job")]
chores()
print(tally(answers))
