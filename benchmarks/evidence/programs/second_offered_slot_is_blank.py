"""A sales inbox drafts a reply that offers a prospect two times for a call."""

from chores import ask, chores

from agentlog import tool

already_offered = {"Mon 14:00", "Wed 09:30"}


@tool
def free_times(owner):
    return ["Mon 14:00", "Tue 11:15", "Wed 09:30"]


@tool
def pick_two(times):
    fresh = [time for time in times if time not in already_offered]
    first, second, *_ = [*fresh, "", ""]
    return {"first": first, "second": second}


@tool
def send_reply(to, body):
    return {"sent": True, "to": to}


def answer_lead(address):
    slots = pick_two(free_times("dara"))
    offer = " or ".join(slots.values())
    draft = ask(f"Offer these times word for word: {offer}", f"Would {offer} suit you?", model="inbox-writer")
    send_reply(address, draft)
    return draft


chores()
sent = answer_lead("noor@example.com")
chores()
print(sent)
