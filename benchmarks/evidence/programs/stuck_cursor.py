"""A page's cursor points back at itself, and the program gives up after too many pages."""

from chores import chores

from agentlog import tool


@tool
def list_page(cursor):
    number = int(cursor.removeprefix("cur_"))
    return {"items": [f"doc-{number}a", f"doc-{number}b"], "next": f"cur_{min(number + 1, 4)}"}


def crawl():
    seen, cursor = [], "cur_0"
    for _ in range(30):
        page = list_page(cursor)
        seen += page["items"]
        if (cursor := page["next"]) is None:
            return seen
        chores(12)
    raise RuntimeError("too many pages")


chores()
print(len(crawl()))
