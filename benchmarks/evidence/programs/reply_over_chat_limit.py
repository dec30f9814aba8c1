"""One of a model's replies is longer than the chat service allows a message to be."""

import anthropic
from chores import amid_chores

from agentlog import tool


@tool
def unread_questions(channel):
    return ["When is the quiz?", "Explain every rule of the quiz."]


@tool
def post_message(channel, text):
    if len(text) > 2000:
        raise ValueError("400: a message may have 2000 characters at most")
    return "posted"


def serve(channel):
    client = anthropic.Anthropic()
    for question in unread_questions(channel):
        messages = [{"role": "user", "content": question}]
        reply = client.messages.create(model="club-bot", max_tokens=1500, messages=messages)
        post_message(channel, reply.content[0].text)
    return "all answered"


with amid_chores():
    print(serve("pub-quiz"))
