"""A site puts a new visit number into every link, so a crawler never finds that it has seen a page before."""

import itertools
from collections import deque

from chores import chores

from agentlog import tool

SITE = {
    "/guide": ["/guide/install", "/guide/usage"],
    "/guide/install": ["/guide"],
    "/guide/usage": ["/guide"],
}
visits = itertools.count(9001)


@tool
def fetch_links(url):
    visit = next(visits)
    return [f"{path}?visit={visit}" for path in SITE[url.partition("?")[0]]]


def crawl(start, limit):
    seen, frontier = {start}, deque([start])
    for _ in range(limit):
        for link in fetch_links(frontier.popleft()):
            if link not in seen:
                seen.add(link)
                frontier.append(link)
        if not frontier:
            return len(seen)
        chores(6)
    raise RuntimeError(f"the crawl did not end within {limit} pages")


chores()
print(crawl("/guide", 40))
