"""A document assistant takes two uploads of a handbook and answers a question from it."""

import openai
from chores import chores

from agentlog import tool

index = []


@tool
def ingest(document, text):
    index.extend({"document": document, "text": passage} for passage in text.split("\n"))
    return {"document": document, "passages_in_index": len(index)}


@tool
def retrieve(question):
    words = set(question.lower().split())
    return max(index, key=lambda passage: len(words & set(passage["text"].lower().split())))


def answer(question):
    prompt = f"Answer from this passage.\n{retrieve(question)['text']}\n{question}"
    reply = openai.OpenAI().chat.completions.create(
        model="handbook-reader", messages=[{"role": "user", "content": prompt}]
    )
    return reply.choices[0].message.content


def main():
    chores()
    ingest("marina.pdf", "Dogs stay on a lead.\nA visitor berth costs 28 pounds a night.")
    chores()
    ingest("marina.pdf", "Dogs stay on a lead.\nA visitor berth costs 34 pounds a night.")
    chores()
    print(answer("What does a visitor berth cost?"))


main()
