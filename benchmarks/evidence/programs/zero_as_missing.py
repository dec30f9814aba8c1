"""Nothing raises: the model asks for zero replicas, which is taken for no answer and becomes the default."""

import json

from chores import ask, chores

from agentlog import tool

DEFAULT_REPLICAS = 2
PLAN = [
    {"service": "storefront", "replicas": 4},
    {"service": "thumbnailer"},
    {"service": "load-tester", "replicas": 0},
    {"service": "mailer", "replicas": 1},
]


@tool
def weekend_traffic(cluster):
    return {"storefront": "high", "thumbnailer": "usual", "load-tester": "unused", "mailer": "low"}


@tool
def scale_service(service, replicas):
    return replicas


def plan(cluster):
    prompt = f"Plan replicas as JSON for this traffic: {weekend_traffic(cluster)}"
    return json.loads(ask(prompt, json.dumps(PLAN), "capacity-planner"))


def apply(changes):
    return [
        scale_service(change["service"], change.get("replicas") or DEFAULT_REPLICAS) for change in changes
    ]


chores()
changes = plan("staging")
chores()
print(apply(changes))
