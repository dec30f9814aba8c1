"""A worker moves its bookmark on although the model call for a batch failed, and those faults go unfiled."""

import logging
import queue

import anthropic
from chores import amid_chores

from agentlog import tool

MESSAGES = ["Hall bulb is out", "Thanks all", "Gas smell in flat 9", "Lift is stuck", "Bin lid broke", "Bye"]
state = {"bookmark": 0}
tickets = []
commands = queue.Queue()


@tool
def next_command():
    return commands.get_nowait()


@tool
def read_after(bookmark):
    return MESSAGES[bookmark : bookmark + 2]


@tool
def save_progress(bookmark, filed):
    state["bookmark"] = bookmark
    tickets.extend(filed)


def faults_in(batch):
    messages = [{"role": "user", "content": f"List the faults, one a line: {batch}"}]
    try:
        client = anthropic.Anthropic(max_retries=0)
        reply = client.messages.create(model="fault-spotter", max_tokens=200, messages=messages)
    except anthropic.APIError as error:
        logging.error("extraction failed: %s", error)
        return []
    return reply.content[0].text.splitlines()


def is_told_to_stop():
    try:
        return next_command() == "stop"
    except queue.Empty:
        return False


with amid_chores():
    while not is_told_to_stop() and (batch := read_after(state["bookmark"])):
        save_progress(state["bookmark"] + len(batch), faults_in(batch))
print(f"{len(tickets)} faults filed")
