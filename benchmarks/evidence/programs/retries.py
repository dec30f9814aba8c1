"""Every try of a call fails the same way, and the error at the end does not say how."""

from chores import chores

from agentlog import tool


@tool
def resolve_endpoint(service):
    return "https://ledger.internal:80"


@tool
def post_entry(url, entry):
    raise ConnectionError("TLS handshake failed: wrong version number")


def deliver(entry):
    url = resolve_endpoint("ledger")
    for _ in range(5):
        try:
            return post_entry(url, entry)
        except ConnectionError:
            chores(40)
    raise RuntimeError("gave up after 5 tries")


chores()
deliver({"account": "4410", "amount": 18.2})
