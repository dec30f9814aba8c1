"""The model names the leaflets that support its answer by number, and one number is past the end."""

import json
import logging

import openai
from chores import amid_chores

from agentlog import tool

LEAFLETS = ["Varroa is treated after the harvest.", "Oxalic acid suits a colony without varroa brood."]
LEAFLETS += ["Mouse guards go on in October.", "Count varroa on a sticky board."]


@tool
def saved_answer(question):
    raise LookupError("this question has not been asked before")


@tool
def search_leaflets(word):
    return [leaflet for leaflet in LEAFLETS if word in leaflet.lower()]


def ask(model, prompt):
    reply = openai.OpenAI().chat.completions.create(
        model=model, messages=[{"role": "user", "content": prompt}]
    )
    return reply.choices[0].message.content


def research(question):
    found = search_leaflets(ask("keyword-picker", f"One search word for: {question}"))
    listing = "\n".join(f"[{number}] {leaflet}" for number, leaflet in enumerate(found))
    answer = ask("apiary-adviser", f"{listing}\n{question}")
    numbers = json.loads(ask("source-picker", f"{listing}\nList the numbers that support: {answer}"))
    return answer, [found[number] for number in numbers]


with amid_chores():
    question = "When do I treat for mites?"
    try:
        print(saved_answer(question))
    except LookupError as miss:
        logging.info("%s", miss)
        print(research(question))
