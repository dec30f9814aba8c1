"""A pet shop's bot answers customers' private messages."""

import openai
from chores import amid_chores

from agentlog import tool

INBOX = [
    ("member-204", "My tortoise has stopped eating. What should I try?"),
    ("member-377", "Which animal have I told you about?"),
]
sessions = {}


@tool
def load_session(member):
    return sessions.get(member)


@tool
def save_session(member, response_id):
    sessions[member] = {"response_id": response_id}


class Bot:
    def __init__(self):
        self.client = openai.OpenAI()
        self.thread = None

    def answer(self, member, text):
        if session := load_session(member):
            self.thread = session["response_id"]
        reply = self.client.responses.create(model="shop-chat", input=text, previous_response_id=self.thread)
        self.thread = reply.id
        save_session(member, reply.id)
        return reply.output_text


with amid_chores():
    bot = Bot()
    answers = [bot.answer(member, text) for member, text in INBOX]
    print(answers[-1])
