"""A security tool server puts the target hosts in a field of the body that the manager does not accept."""

import json

from chores import amid_chores, ask

from agentlog import tool


@tool
def open_incident(number):
    return {"number": number, "host": "017", "source": "203.0.113.45", "rule": "repeated failed logins"}


@tool
def manager_put(path, query, body):
    if unknown := set(body) - {"command", "arguments"}:
        return {"status": 400, "detail": f"unexpected field {unknown.pop()}"}
    return {"status": 200, "detail": f"sent to {query.get('hosts', 'every host')}"}


@tool
def block_address(address, host):
    body = {"command": "firewall-drop", "arguments": [address], "host_list": [host]}
    response = manager_put("/responses", {}, body)
    if response["status"] != 200:
        raise RuntimeError(f"the manager answered {response['status']}")
    return f"blocked {address}"


with amid_chores():
    incident = open_incident(9042)
    plan = ask(f"Plan a block for {incident}", '{"address": "203.0.113.45", "host": "017"}', "soc-planner")
    print(block_address(**json.loads(plan)))
