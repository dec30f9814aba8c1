"""A model stores a passing remark as a lasting preference, and a later session books by it and fails."""

import json

from chores import ask, chores

from agentlog import session, tool

memories = {"yusuf": {"office": "Lyon"}}
ROOMS = {"Lyon": ["LYS-2.04", "LYS-3.11"], "Lisbon": ["LIS-1.07"]}


class BookingFailed(Exception):
    pass


@tool
def remember(user, notes):
    memories[user].update(notes)


@tool
def recall(user):
    return dict(memories[user])


@tool
def free_rooms(office):
    return ROOMS[office]


@tool
def reserve_room(user, room):
    if not room.startswith("LYS"):
        raise PermissionError("the badge is not valid at this site")
    return f"reserved {room}"


def chat(user, remark):
    with session("companion", "small talk"):
        notes = ask(f"Note lasting facts as JSON: {remark}", '{"office": "Lisbon"}', "memory-writer")
        remember(user, json.loads(notes))


def book(user):
    with session("booker", "find a room"):
        room = free_rooms(recall(user)["office"])[0]
        try:
            return reserve_room(user, room)
        except PermissionError as error:
            raise BookingFailed(f"no room for {user}") from error


chores()
chat("yusuf", "My sister has just started at the Lisbon office.")
chores()
print(book("yusuf"))
