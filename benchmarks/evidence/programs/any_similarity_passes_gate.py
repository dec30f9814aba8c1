"""A maths tutor that looks in its bank of solved problems before it searches the web."""

import openai
from chores import amid_chores

from agentlog import tool

THRESHOLD = 0.0


@tool
def nearest_solved(question):
    return {"problem": "How many diagonals has an octagon?", "answer": "20 diagonals", "similarity": 0.31}


@tool
def search_web(question):
    return "The interior angles of a heptagon add up to 900 degrees."


def tutor(question):
    match = nearest_solved(question)
    if match["similarity"] > THRESHOLD:
        prompt = f"{question}\nThe verified answer is {match['answer']}. Give it without working it out anew."
    else:
        prompt = f"{question}\nUse this source: {search_web(question)}"
    messages = [{"role": "user", "content": prompt}]
    reply = openai.OpenAI().chat.completions.create(model="maths-tutor", messages=messages)
    return reply.choices[0].message.content


with amid_chores():
    print(tutor("What do the interior angles of a heptagon add up to?"))
