"""One call finds nothing, under a name that says nothing of the variable that keeps it."""

from chores import chores

from agentlog import tool

ROTA = {"Payments": {"phone": "555-0142"}}


@tool
def on_call(team):
    return ROTA.get(team)


def page(person, text):
    return f"{person['phone']}: {text}"


def escalate():
    who = on_call("payments")
    chores()
    print(page(who, "disk is full"))


chores()
escalate()
