"""One card waits for a card outside the batch, and the whole batch exits with a message naming neither."""

import sys

import anthropic
from chores import amid_chores

from agentlog import tool

CARDS = {
    "SET-11": {"work": "Write the props list.", "after": []},
    "SET-12": {"work": "Write the lighting cues.", "after": ["SET-40"]},
    "SET-13": {"work": "Write the interval notice.", "after": ["SET-02"]},
}


@tool
def read_card(card):
    return CARDS[card]


@tool
def finished_cards():
    return ["SET-01", "SET-02"]


@tool
def post_status(text):
    raise ConnectionError("the crew's chat room is closed for the night")


def work_on(card):
    messages = [{"role": "user", "content": card["work"]}]
    return anthropic.Anthropic().messages.create(model="stage-hand", max_tokens=300, messages=messages)


def run_batch(names):
    cards = {name: read_card(name) for name in names}
    known = {*cards, *finished_cards()}
    if any(earlier not in known for card in cards.values() for earlier in card["after"]):
        sys.exit("the batch could not be planned: 0 of 0 cards done")
    for card in cards.values():
        print(work_on(card).content[0].text)


with amid_chores():
    for batch in (["SET-11"], ["SET-12", "SET-13"]):
        try:
            post_status(f"starting {len(batch)} cards")
        except ConnectionError:
            print("starting without a notice")
        run_batch(batch)
