"""Loads PDF leaflets from the web into a knowledge base."""

from chores import chores

from agentlog import tool

SITE = {
    "https://parks.example/owls.pdf": (200, "Tawny owls nest in March.\fThey hunt at dusk."),
    "https://parks.example/bats.pdf": (403, "Forbidden"),
    "https://parks.example/newts.pdf": (200, "Newts return to ponds in spring."),
}


@tool
def http_get(url):
    status, body = SITE[url]
    return {"status": status, "body": body}


@tool
def read_web_pdf(url):
    response = http_get(url)
    pages = None
    if response["status"] == 200:
        pages = [{"source": url, "text": page} for page in response["body"].split("\f")]
    return pages


def build_knowledge(batches):
    documents = []
    for batch in batches:
        documents.extend(batch)
    return documents


chores()
batches = [read_web_pdf(url) for url in SITE]
chores()
print(len(build_knowledge(batches)), "pages stored")
