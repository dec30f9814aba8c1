"""A gateway gives Retry-After as a date, and the queue of deferred prompts reads it as seconds."""

import time

import openai
from chores import chores

from agentlog import tool

client = openai.OpenAI(max_retries=0)
deferred = []


@tool
def unread_threads(channel):
    return ["The office moves on Friday.", "Badges must be renewed."]


def complete(prompt):
    messages = [{"role": "user", "content": prompt}]
    return client.chat.completions.create(model="digest-writer", messages=messages).choices[0].message.content


def complete_or_defer(prompt):
    try:
        print(complete(prompt))
    except openai.RateLimitError as error:
        deferred.append((prompt, error.response.headers.get("retry-after", "1")))


def drain():
    for prompt, wait in deferred:
        time.sleep(min(float(wait), 2))
        print(complete(prompt))


chores()
complete_or_defer(f"Write a digest of: {unread_threads('general')}")
chores()
drain()
