"""A search engine's captcha is parsed as no results, and the agent searches until it gives up."""

import re

from chores import amid_chores, ask

from agentlog import tool


@tool
def http_post(url, query):
    return {"status": 202, "body": "<form id=challenge>Select all squares with a duck</form>"}


@tool
def search_web(query):
    page = http_post("https://search.example/html", query)
    return re.findall(r'class="result" href="(.*?)"', page["body"]) or "No results found"


def research(topic):
    found = None
    for wording in ("heat pump grants", "grants for heat pumps 2031", "heat pump subsidy", "heat pump"):
        found = search_web(ask(f"Find {topic}. Last result: {found}", wording, "fetch-agent"))
        if isinstance(found, list):
            return found
    raise RuntimeError("out of turns with no source")


with amid_chores():
    print(research("grants"))
