"""A search index is weeks behind, so its best hit is an article that has since been taken down."""

from chores import ask, chores

from agentlog import tool

ARTICLES = {"art-2264": "Hold the side button for ten seconds.", "art-1730": "Charge it for two hours."}


@tool
def search_help(query):
    hits = [("art-0918", 0.93), ("art-2264", 0.88), ("art-1730", 0.41)]
    return {"hits": [{"id": name, "score": score} for name, score in hits], "indexed_at": "2031-01-12"}


@tool
def open_article(article):
    if article not in ARTICLES:
        raise LookupError("410 Gone")
    return ARTICLES[article]


def answer(question, sources):
    passages = "\n".join(open_article(source) for source in sources)
    return ask(f"{passages}\n\n{question}", "Hold the side button for ten seconds.", "help-agent")


def main():
    question = "How do I reset the tracker?"
    chores()
    sources = [hit["id"] for hit in search_help(question)["hits"] if hit["score"] > 0.8]
    chores()
    print(answer(question, sources))


main()
