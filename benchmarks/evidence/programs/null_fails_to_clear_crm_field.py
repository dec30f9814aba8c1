"""A record server takes null as a field left out, so a request to clear a field succeeds and does nothing."""

import json

from chores import amid_chores, ask

from agentlog import tool

records = {"ORG-74": {"name": "Harbour Rope Works", "size_band": "51-200", "version": 6}}


@tool
def update_record(record_id, fields):
    record = records[record_id]
    changes = {name: value for name, value in fields.items() if value is not None}
    if changes:
        record.update(changes, version=record["version"] + 1)
    return {"status": 200, "record": dict(record)}


def act(order):
    planned = '{"record_id": "ORG-74", "fields": {"size_band": null}}'
    arguments = json.loads(ask(f"Give the arguments of update_record for: {order}", planned, "crm-clerk"))
    response = update_record(**arguments)
    return "Cleared." if response["status"] == 200 else "That failed."


with amid_chores():
    said = act("Clear the size band of ORG-74.")
    print(said, "Size band:", records["ORG-74"]["size_band"])
