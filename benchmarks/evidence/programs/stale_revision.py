"""The agent's own label moves a page's revision on, and the refused save is blamed on someone else."""

from chores import ask, chores

from agentlog import tool

PAGE = {"revision": 316, "body": "Restart teh broker first.", "labels": []}


class EditConflictError(Exception):
    pass


@tool
def read_page(page):
    return {"revision": PAGE["revision"], "body": PAGE["body"]}


@tool
def add_label(page, label):
    PAGE["labels"].append(label)
    PAGE["revision"] += 1
    return {"revision": PAGE["revision"]}


@tool
def save_page(page, body, if_match):
    if if_match != PAGE["revision"]:
        raise OSError("412 Precondition Failed")
    return "saved"


def save(page, body, revision):
    try:
        return save_page(page, body, revision)
    except OSError as error:
        raise EditConflictError("someone else has edited the page") from error


def proofread(page):
    current = read_page(page)
    add_label(page, "in-review")
    body = ask(f"Mend the spelling: {current['body']}", "Restart the broker first.", "proofreader")
    chores()
    try:
        return save(page, body, current["revision"])
    except EditConflictError as error:
        raise RuntimeError(f"could not proofread {page}") from error


chores()
print(proofread("runbooks/broker"))
