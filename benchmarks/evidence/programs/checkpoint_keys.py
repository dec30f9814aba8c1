"""A checkpoint goes through JSON, which turns its integer keys into text, and the resumed job misses them."""

import json

from chores import chores

from agentlog import tool

STORE = {}


@tool
def list_documents(folder):
    return [4107, 4112, 4130]


@tool
def count_pages(document):
    return 3 + document % 17


@tool
def save_checkpoint(job, state):
    STORE[job] = json.dumps(state)


@tool
def load_checkpoint(job):
    return json.loads(STORE[job])


def start(job):
    documents = list_documents("contracts")
    pages = {document: count_pages(document) for document in documents}
    save_checkpoint(job, {"todo": documents, "pages": pages})


def pages_left(state):
    left = 0
    for document in state["todo"]:
        left += state["pages"][document]
    return left


chores()
start("ocr-march")
chores()
resumed = load_checkpoint("ocr-march")
chores()
print(pages_left(resumed))
