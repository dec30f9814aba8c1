"""A companion bot that distils recent talk into lasting facts."""

import logging

import anthropic
from chores import amid_chores

from agentlog import tool

client = anthropic.Anthropic(max_retries=0)
pending = ["I took up the cello last month.", "Lessons are on Thursdays."]
facts = []


def ask(model, prompt):
    try:
        messages = [{"role": "user", "content": prompt}]
        return client.messages.create(model=model, max_tokens=200, messages=messages).content[0].text
    except anthropic.APIError as error:
        logging.warning("model call failed: %s", error)
        return ""


@tool
def pending_turns():
    return list(pending)


@tool
def commit_facts(new_facts):
    facts.extend(new_facts)
    cleared = len(pending)
    pending.clear()
    return {"stored": len(new_facts), "cleared": cleared}


@tool
def recall():
    return list(facts)


def consolidate():
    if turns := pending_turns():
        commit_facts(ask("fact-miner", f"List facts on the user, one a line: {turns}").splitlines())


with amid_chores():
    consolidate()
    consolidate()
    print(ask("companion", f"Known: {recall()}\nWhich instrument do I play?"))
