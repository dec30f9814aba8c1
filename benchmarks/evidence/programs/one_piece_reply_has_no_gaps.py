"""A benchmark averages the gaps between a reply's pieces, and a reply of one piece has no gaps."""

import itertools
import logging
import time

import openai
from chores import amid_chores

from agentlog import tool

QUIZ = {"rivers": "Which river runs through Vienna?", "sums": "What is three plus four?"}


@tool
def load_question(topic):
    if topic not in QUIZ:
        raise FileNotFoundError(f"the {topic} round has not been written yet")
    return QUIZ[topic]


@tool
def note_result(topic, answer):
    return f"{topic}: {answer}"


def measure(question):
    messages = [{"role": "user", "content": question}]
    pieces, arrivals = [], []
    for chunk in openai.OpenAI().chat.completions.create(model="quiz-edge", messages=messages, stream=True):
        if chunk.choices and chunk.choices[0].delta.content:
            pieces.append(chunk.choices[0].delta.content)
            arrivals.append(time.monotonic())
    gaps = [later - earlier for earlier, later in itertools.pairwise(arrivals)]
    return "".join(pieces), sum(gaps) / len(gaps)


with amid_chores():
    for topic in ("rivers", "flags", "sums"):
        try:
            question = load_question(topic)
        except FileNotFoundError as error:
            logging.warning("skipped: %s", error)
            continue
        answer, gap = measure(question)
        logging.info("%.4f s between pieces", gap)
        print(note_result(topic, answer))
