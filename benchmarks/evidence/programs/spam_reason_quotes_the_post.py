"""A classifier quotes the post inside its JSON without escaping the quotation marks."""

import json

import openai
from chores import amid_chores

from agentlog import tool

POSTS = {
    611: "My bookmarks vanished after the update.",
    612: "Ring our printer hotline today for a free cure!",
    613: "How do I mute one tab?",
}


@tool
def fetch_post(number):
    return POSTS[number]


def classify(text):
    prompt = f"Is this forum post spam? Give JSON with is_spam and reason.\n{text}"
    messages = [{"role": "user", "content": prompt}]
    reply = openai.OpenAI().chat.completions.create(model="forum-screen", messages=messages)
    return json.loads(reply.choices[0].message.content)


with amid_chores():
    print([number for number in POSTS if classify(fetch_post(number))["is_spam"]])
