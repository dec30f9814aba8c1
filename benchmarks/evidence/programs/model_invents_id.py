"""The model invents an id that is not in the list."""

from chores import ask

from agentlog import tool


@tool
def list_docs():
    return ["DOC-101", "DOC-102"]


@tool
def read_doc(d):
    if d not in ("DOC-101", "DOC-102"):
        raise LookupError(f"no such document {d}")
    return "text"


docs = list_docs()
print(read_doc(ask(f"Choose one of {docs}", "DOC-999")))
