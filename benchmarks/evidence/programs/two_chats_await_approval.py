"""An assistant plans for two conversations, and carries a plan out once its owner approves."""

from chores import ask, chores

from agentlog import tool

plans = []
rooms = {"Birch": "free", "Rowan": "booked"}


@tool
def hold_plan(conversation, step):
    plans.append({"conversation": conversation, "step": step, "state": "waiting"})


@tool
def waiting_plan(conversation):
    return [plan for plan in plans if plan["state"] == "waiting"][-1]


@tool
def change_room(verb, room):
    rooms[room] = {"reserve": "booked", "release": "free"}[verb]
    return f"{room} is {rooms[room]}"


def approve(conversation):
    plan = waiting_plan(conversation)
    return change_room(*plan["step"].split())


def main():
    chores()
    hold_plan("chat-ines", ask("Plan: get me the Birch room.", "reserve Birch", model="room-planner"))
    hold_plan("chat-omar", ask("Plan: I no longer need Rowan.", "release Rowan", model="room-planner"))
    outcome = approve("chat-ines")
    chores()
    assert rooms["Birch"] == "booked", "the approved booking was not made"
    print(outcome)


main()
