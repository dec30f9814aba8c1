"""Nothing raises: a selector escapes the underscores in a name, so the turn goes to the next in line."""

from chores import amid_chores, ask

from agentlog import tool

SPEAKERS = ["Product_Owner", "Release_Manager", "Senior_Python_Engineer"]


@tool
def give_turn(speaker):
    return f"{speaker} has spoken"


with amid_chores():
    last = 2
    for need, choice in (
        ("scope", "Product_Owner"),
        ("code", r"Senior\_Python\_Engineer"),
        ("sign-off", "Product_Owner"),
    ):
        name = ask(f"We need {need}. Who of {SPEAKERS} speaks next?", choice, "speaker-selector")
        last = SPEAKERS.index(name) if name in SPEAKERS else (last + 1) % len(SPEAKERS)
        print(give_turn(SPEAKERS[last]))
