"""One export is too large to be made at once, so its answer is a job to poll, which passes for the data."""

from chores import chores

from agentlog import tool

SIZES = {"trial": 3, "partners": 5, "newsletter": 61_000, "alumni": 4}


@tool
def export_audience(audience):
    if SIZES[audience] > 10_000:
        return {"status": 202, "body": {"job": "exp-5521", "poll": "/exports/exp-5521"}}
    contacts = [f"{audience}{number}@example.org" for number in range(SIZES[audience])]
    return {"status": 200, "body": {"contacts": contacts}}


def fetch(audience):
    response = export_audience(audience)
    if response["status"] >= 300:
        raise RuntimeError(f"export failed with {response['status']}")
    return response["body"]


def recipients(exports):
    addresses = set()
    for export in exports:
        addresses.update(export["contacts"])
    return addresses


def main():
    chores()
    exports = [fetch(audience) for audience in SIZES]
    chores()
    print(len(recipients(exports)))


main()
