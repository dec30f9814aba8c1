"""A scraper gives None for a page's content, and a default for a missing key does not cover that."""

from chores import chores
from langchain_core.documents import Document

from agentlog import tool


@tool
def scrape(url):
    content = None if "paywall" in url else f"Tidal power notes from {url}. " * 12
    return {"url": url, "raw_content": content, "title": "" if content is None else "Tidal power"}


def documents_of(pages):
    return [Document(page.get("raw_content", "")[:4000], metadata={"source": page["url"]}) for page in pages]


def main():
    chores()
    sites = ["tides", "energy", "coast", "paywall", "marine", "grid", "turbines", "estuary"]
    pages = [scrape(f"https://{site}.example/tidal") for site in sites]
    chores()
    print(len(documents_of(pages)))


main()
