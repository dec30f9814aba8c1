"""One hit of a search has no snippet."""

from chores import ask, chores

from agentlog import tool


@tool
def custom_search(query):
    hits = [
        {
            "title": f"{query} {rank}",
            "link": f"https://site{rank}.example/{len(query)}",
            "snippet": f"On {query}.",
        }
        for rank in range(8)
    ]
    if query == "kelp farm permits":
        hits[5] = {
            "title": "Permit form",
            "link": "https://harbour.example/form.pdf",
            "mime": "application/pdf",
        }
    return {"items": hits}


def normalised(response):
    return [{"href": hit["link"], "body": hit["snippet"]} for hit in response["items"]]


def main():
    chores()
    queries = ask("Plan searches on kelp.", "kelp yields\nkelp farm permits\nkelp prices", "research-planner")
    responses = [custom_search(query) for query in queries.splitlines()]
    chores()
    print(sum(len(normalised(response)) for response in responses))


main()
