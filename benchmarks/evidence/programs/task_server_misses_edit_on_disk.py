"""A task server caches its answer by the file's path, so it never sees an edit to the file."""

import json
from pathlib import Path

from chores import amid_chores

from agentlog import tool

cache = {}


@tool
def write_plan(path, tasks):
    Path(path).write_text(json.dumps(tasks))
    return "saved"


@tool
def next_task(path):
    if path not in cache:
        tasks = json.loads(Path(path).read_text())
        cache[path] = next(task for task in tasks if task["status"] == "pending")
    return cache[path]


def plan(first_status):
    return [
        {"id": 1, "title": "Sand the hull", "status": first_status},
        {"id": 2, "title": "Varnish the deck", "status": "pending"},
    ]


with amid_chores():
    write_plan("tasks.json", plan("pending"))
    next_task("tasks.json")
    write_plan("tasks.json", plan("done"))
    print(next_task("tasks.json")["title"])
