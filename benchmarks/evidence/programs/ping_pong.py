"""Two agents hand a ticket back and forth until the program runs out of turns."""

from chores import ask, chores

from agentlog import tool

OPINIONS = {"billing": "Not ours: transfer to technical", "technical": "Not ours: transfer to billing"}


@tool
def transfer(ticket, team):
    return {"ticket": ticket, "queue": team}


def route(ticket):
    team = "billing"
    for _ in range(10):
        opinion = ask(f"You are {team}. Handle {ticket}.", OPINIONS[team], model="router")
        if "transfer to" not in opinion:
            return opinion
        team = transfer(ticket, opinion.split()[-1])["queue"]
        chores(24)
    raise TimeoutError("no answer after 10 turns")


chores()
print(route("T-8841"))
