"""A research agent that reads web pages."""

import re

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from agentlog import tool

PAGES = {
    "dams.example/history": "<title>History</title><article><p>Finished in 1961.</p></article>",
    "dams.example/levels": "<title>Live levels</title><div id=app></div>",
}


@tool
def extract_article(url):
    body = re.search("<article>(.*)</article>", PAGES[url])
    return {"title": re.search("<title>(.*)</title>", PAGES[url])[1], "content": body and body[1]}


def crawl(url: str) -> str:
    """Read a page as plain text."""
    article = extract_article(url)
    return f"# {article['title']}\n" + re.sub("<.*?>", "", article["content"])


def main():
    agent = create_agent(ChatOpenAI(model="dam-researcher"), [crawl])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "How old is the dam, and how full?")]})
        print(state["messages"][-1].content)


main()
