"""A feed of changes reports a deleted page as a stub with no body, and the indexer takes it for a page."""

from chores import chores

from agentlog import tool


@tool
def changes_since(sequence):
    changes = []
    for number in range(sequence + 1, sequence + 26):
        page = {"id": f"kb-{number}", "title": f"How-to {number}", "body": f"Steps for task {number}."}
        changes.append({"id": page["id"], "_deleted": True} if number == 858 else page)
    return {"changes": changes, "last": sequence + 25}


def index_page(index, page):
    for word in page["body"].lower().split():
        index.setdefault(word, set()).add(page["id"])


def main():
    chores()
    pending, sequence = [], 815
    for _ in range(3):
        feed = changes_since(sequence)
        pending += feed["changes"]
        sequence = feed["last"]
    chores()
    index = {}
    for page in pending:
        index_page(index, page)
    print(len(index["steps"]))


main()
