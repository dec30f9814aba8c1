"""Simulated villagers choose where to go and what to use there."""

import openai
from chores import amid_chores

from agentlog import tool

WORLD = {"cottage": {"parlour": ["armchair", "stove"], "loft": ["bed"]}, "forge": {"yard": ["anvil"]}}
EXAMPLE = "Example: to bake, in a house with hall, scullery -> scullery"
client = openai.OpenAI()
villagers = {"smith": ("forge", "shoe a horse"), "weaver": ("cottage", "cook porridge")}


@tool
def find_path(villager, building, avoid):
    if building == "forge" and not avoid:
        return {"found": False, "blocked_by": "hay cart"}
    return {"found": True, "tiles": 14}


@tool
def rooms_of(building):
    return list(WORLD[building])


@tool
def set_destination(villager, address):
    return {"villager": villager, "address": address}


def objects_at(address):
    building, room = address.split(":")
    return WORLD[building][room]


def plan(villager):
    building, task = villagers[villager]
    route = find_path(villager, building, [])
    if not route["found"]:
        find_path(villager, building, [route["blocked_by"]])
    prompt = f"{EXAMPLE}\nTo {task}, in a {building} with {', '.join(rooms_of(building))} ->"
    reply = client.chat.completions.create(model="villager", messages=[{"role": "user", "content": prompt}])
    return set_destination(villager, f"{building}:{reply.choices[0].message.content.strip()}")


with amid_chores():
    plans = [plan(villager) for villager in villagers]
    print([objects_at(each["address"])[-1] for each in plans])
