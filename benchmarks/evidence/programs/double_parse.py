"""json.loads is applied twice."""

import json

from agentlog import tool


@tool
def fetch_config():
    return '{"name": "prod cluster", "replicas": 3}'


cfg = json.loads(fetch_config())
print(json.loads(cfg["name"]))
