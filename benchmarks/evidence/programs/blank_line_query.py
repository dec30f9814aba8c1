"""A blank line in a model's list becomes a query, and the handler of the search's error itself fails."""

from chores import amid_chores, ask

from agentlog import tool

QUERIES = "- history of salt marsh grazing\n\n- salt marsh lamb farms"


@tool
def web_search(keywords):
    assert keywords, "there is nothing to search for"
    return [f"https://fields.example/{keywords.replace(' ', '-')}"]


def is_hopeless(error):
    return "rate limit" not in error.message


def search_with_retries(query):
    for _ in range(3):
        try:
            return web_search(query)
        except Exception as error:
            if is_hopeless(error):
                raise
    return []


def gather(topic):
    reply = ask(f"List search queries on {topic}.", QUERIES, "query-writer")
    queries = [line.removeprefix("-").strip() for line in reply.split("\n")]
    return [url for query in queries for url in search_with_retries(query)]


with amid_chores():
    print(len(gather("salt marshes")))
