"""A model puts each search query in two pairs of quotes, and the list does not parse."""

import json

from chores import amid_chores, ask

from agentlog import tool


@tool
def search_web(query):
    return [f"A page about {query}"]


def choose_role(topic):
    return ask(f"Which specialist should research this? {topic}", "heating engineer", "role-picker")


def plan_queries(topic, role):
    reply = ask(
        f"As a {role}, give a JSON list of search queries for: {topic}",
        '[""heat pump noise limits"", ""heat pump running costs in old houses""]',
        "query-planner",
    )
    return json.loads(reply)


def research(topic):
    return [page for query in plan_queries(topic, choose_role(topic)) for page in search_web(query)]


with amid_chores():
    print(len(research("Heat pump or boiler?")))
