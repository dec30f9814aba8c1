"""Two tasks in a model's plan each wait for the other, and putting them in order never ends."""

import json

from chores import ask, chores

PLAN = {
    "changelog": [],
    "build": ["changelog"],
    "unit_tests": ["build"],
    "staging": ["unit_tests", "pen_test"],
    "translations": ["changelog"],
    "pen_test": ["staging"],
    "launch": ["translations", "staging"],
}


def schedule(task, needs, order):
    for earlier in needs[task]:
        if earlier not in order:
            schedule(earlier, needs, order)
    order.append(task)
    return order


chores()
reply = ask("Plan the release as JSON: each task, and those it needs.", json.dumps(PLAN), "release-planner")
chores()
print(schedule("launch", json.loads(reply), []))
