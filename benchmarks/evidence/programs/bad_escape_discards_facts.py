"""A chat assistant with a long-term memory of its user."""

import json

import openai
from chores import chores

from agentlog import tool

client = openai.OpenAI()
memory = []


def complete(model, prompt):
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": prompt}])
    return reply.choices[0].message.content


@tool
def remember(text):
    reply = complete("fact-extractor", f'Give the facts about the user as {{"facts": [...]}}.\n{text}')
    try:
        facts = json.loads(reply)["facts"]
    except ValueError:
        facts = []
    memory.extend(facts)
    return {"added": len(facts)}


@tool
def recall(user):
    return list(memory)


chores()
remember("I live in 成都 and I cannot eat peanuts.")
chores()
print(complete("meal-adviser", f"Known about the user: {recall('mei')}\nSuggest a dinner."))
