"""Nothing raises: a judge answers with a fraction, its digits are run together, and a good caption fails."""

import logging

import openai
from chores import amid_chores

from agentlog import tool

EXHIBITS = {"astrolabe": "Brass, made in 1540, for finding the hour by the stars.", "sextant": None}


@tool
def load_caption(exhibit):
    if EXHIBITS[exhibit] is None:
        raise LookupError(f"the {exhibit} is on loan and has no caption")
    return EXHIBITS[exhibit]


@tool
def read_confidence(verdict):
    return int("".join(filter(str.isdigit, verdict))) / 100


@tool
def file_review(exhibit, confidence):
    return f"{exhibit}: {'approved' if confidence >= 0.7 else 'rewrite'}"


def review(exhibit, caption):
    messages = [{"role": "user", "content": f"From 0 to 100, how likely is this to be accurate? {caption}"}]
    reply = openai.OpenAI().chat.completions.create(model="caption-judge", messages=messages)
    return file_review(exhibit, read_confidence(reply.choices[0].message.content))


with amid_chores():
    for exhibit in EXHIBITS:
        try:
            caption = load_caption(exhibit)
        except LookupError as absent:
            logging.warning("not reviewed: %s", absent)
        else:
            print(review(exhibit, caption))
