"""A guest may read only three documents, and the best five of them are asked for."""

import numpy as np
from chores import chores

from agentlog import tool

TOP = 5
VECTORS = np.random.default_rng(3).normal(size=(40, 16))


@tool
def readable_rows(user):
    return {"role": "guest", "rows": [6, 17, 31]} if "@" in user else {"role": "staff", "rows": [*range(40)]}


@tool
def embed_question(question):
    return np.random.default_rng(len(question)).normal(size=16)


def best(candidates, question):
    similarity = candidates @ embed_question(question)
    return np.argpartition(-similarity, TOP)[:TOP]


def main():
    chores()
    shelves = [VECTORS[readable_rows(user)["rows"]] for user in ("marit", "leo@partner.example", "sanjay")]
    chores()
    print([len(best(shelf, "What is the travel policy?")) for shelf in shelves])


main()
