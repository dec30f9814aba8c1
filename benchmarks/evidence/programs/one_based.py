"""The model counts options from one, and the program from zero."""

from chores import ask, chores

from agentlog import tool


@tool
def find_slots(doctor):
    return ["Mon 09:00", "Tue 14:30", "Fri 11:15"]


def choose(slots):
    menu = "\n".join(f"{place}. {slot}" for place, slot in enumerate(slots, 1))
    return int(ask(f"Pick the latest slot, by its number.\n{menu}", "3", model="scheduler"))


def main():
    slots = find_slots("dr-okafor")
    choice = choose(slots)
    chores()
    print(slots[choice])


chores()
main()
