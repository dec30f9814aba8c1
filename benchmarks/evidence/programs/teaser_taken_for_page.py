"""Nothing raises: a search hit's teaser is long enough to pass for its page, so the page is never fetched."""

from chores import amid_chores, ask

from agentlog import tool

TEASER = "Planning a walk to the tidal island? Our wardens explain the causeway and when to turn back..."
PAGES = {"https://wardens.example/causeway": f"{TEASER} The causeway floods two hours before high water."}


@tool
def search_web(query):
    return [{"url": url, "body": TEASER} for url in PAGES]


@tool
def scrape_pages(urls):
    return [PAGES[url] for url in urls]


def sources_for(question):
    texts, to_fetch = [], []
    for hit in search_web(question):
        text = hit.get("full_text") or hit.get("body", "")
        if len(text) > 80:
            texts.append(text)
        else:
            to_fetch.append(hit["url"])
    return texts + scrape_pages(to_fetch)


def research(question):
    context = "\n".join(sources_for(question))
    reply = "Two hours before high water." if "floods" in context else "No source gives a time."
    return ask(f"{context}\n{question}", reply, "findings-writer")


with amid_chores():
    print(research("When does the causeway go under?"))
