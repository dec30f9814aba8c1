"""put_doc fails with a full disk after a handled miss."""

from chores import ask

from agentlog import tool


@tool
def get_doc(k):
    raise KeyError(k)


@tool
def put_doc(k, v):
    raise OSError(28, "No space left on device")


text = ask("Draft a welcome note", "Welcome aboard, dear colleague.")
try:
    get_doc("welcome")
except KeyError:
    put_doc("welcome", text)
