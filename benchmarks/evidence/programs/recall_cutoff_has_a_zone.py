"""The model gives a recall's cutoff with a time zone, and the stored memories have none."""

import json
from datetime import datetime

import openai
from chores import amid_chores

from agentlog import tool

MEMORIES = [("2031-04-02T09:00:00", "fern repotted"), ("2031-05-11T17:30:00", "fern moved to the hall")]


@tool
def matching_memories(word):
    return [{"at": at, "text": text} for at, text in MEMORIES if word in text]


def recall(question):
    prompt = f"It is 20 May 2031. Give JSON with word and since (ISO 8601 or null) for: {question}"
    messages = [{"role": "user", "content": prompt}]
    reply = openai.OpenAI().chat.completions.create(model="recall-planner", messages=messages)
    search = json.loads(reply.choices[0].message.content)
    found = matching_memories(search["word"])
    if search["since"]:
        cutoff = datetime.fromisoformat(search["since"])
        found = [memory for memory in found if datetime.fromisoformat(memory["at"]) >= cutoff]
    return "; ".join(memory["text"] for memory in found)


with amid_chores():
    print(recall("What have I done with the fern?"))
    print(recall("What happened to the fern this month?"))
