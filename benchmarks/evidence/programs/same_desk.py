"""Threads look for free desks at once, before any is reserved, so two people are offered the same one."""

from concurrent.futures import ThreadPoolExecutor

from chores import chores

from agentlog import tool

DESKS = {"design": ["D-14", "D-15"], "sales": ["S-03", "S-08"], "legal": ["L-21"]}
STARTERS = {"Mara": "design", "Idris": "sales", "Wen": "legal", "Tomas": "design"}
taken = {}


@tool
def suggest_desk(person, team):
    return next(desk for desk in DESKS[team] if desk not in taken)


@tool
def reserve_desk(person, desk):
    if taken.setdefault(desk, person) != person:
        raise RuntimeError("409 Conflict: the desk is not free")
    return desk


def main():
    chores()
    with ThreadPoolExecutor(4) as pool:
        offers = list(pool.map(suggest_desk, STARTERS, STARTERS.values()))
    chores()
    with ThreadPoolExecutor(1) as writer:
        print(list(writer.map(reserve_desk, STARTERS, offers)))


main()
