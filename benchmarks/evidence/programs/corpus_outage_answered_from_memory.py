"""Nothing raises: the chosen corpus gives an error, and the chat goes on as if none had been chosen."""

import logging

from chores import amid_chores, ask

from agentlog import tool

log = logging.getLogger("chat")
PASSAGES = {"travel-policy": ["Claims are due within 14 days of the trip."]}
outages = [ConnectionError("retrieval service replied 500")]


@tool
def query_corpus(corpus, question):
    if outages:
        raise outages.pop()
    return PASSAGES[corpus]


def context_for(question, corpora):
    passages = []
    for corpus in corpora:
        try:
            passages += query_corpus(corpus, question)
        except ConnectionError as error:
            log.error("skipping %s: %s", corpus, error)
    return passages


def respond(question, corpora):
    prompt = "\n".join([*context_for(question, corpora), question])
    return ask(prompt, "You have 14 days." if "14 days" in prompt else "You have 90 days.", "staff-chat")


with amid_chores():
    print(respond("How long do I have to claim a train fare?", ["travel-policy"]))
