"""Typing opens a suggestion, which renumbers a page's elements under the rest of the planned actions."""

import json

from chores import amid_chores, ask

from agentlog import tool

PLAN = '[{"index": 0, "text": "Ghent"}, {"index": 1, "text": "2031-05-09"}]'
page = [{"tag": "input", "label": "Destination"}, {"tag": "input", "label": "Arrival"}]


@tool
def read_page():
    return [f"[{index}] {element['tag']} {element['label']}" for index, element in enumerate(page)]


@tool
def fill(index, text):
    element = page[index]
    if element["tag"] != "input":
        raise ValueError(f"cannot type into <{element['tag']}> {element['label']}")
    element["value"] = text
    if element["label"] == "Destination":
        page.insert(index + 1, {"tag": "li", "label": f"{text}, Belgium"})
    return f"filled {element['label']}"


def book(wish):
    for action in json.loads(ask(f"{wish} The page: {read_page()}", PLAN, "browser-pilot")):
        fill(**action)
    return [element["value"] for element in page if "value" in element]


with amid_chores():
    print(book("Find a room in Ghent from 9 May 2031."))
