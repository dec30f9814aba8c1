"""Retrieval finds nothing in a misspelt index, the model says so, and the reply has no citation."""

import re

from chores import ask, chores

from agentlog import tool

INDEXES = {"handbook": ["[7] Leave is 28 days a year."]}


@tool
def retrieve(index, question):
    return INDEXES.get(index, [])


def answer(question):
    passages = retrieve("handbok", question)
    reply = "28 days [7]." if passages else "The passages do not say."
    return ask(f"Passages: {' '.join(passages)}\nQuestion: {question}", reply, model="librarian")


def first_citation(text):
    citations = re.findall(r"\[(\d+)\]", text)
    return int(citations[0])


chores()
said = answer("How much leave do I get?")
chores()
print(first_citation(said))
