"""A call whose arguments are not JSON ends an agent's run as if it had finished, and no room is booked."""

from chores import chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

bookings = {}


def free_rooms(day: str) -> list[str]:
    """List the rooms that are free."""
    return ["Juniper", "Larch"]


def book_room(room: str, title: str) -> str:
    """Book a room for a meeting."""
    bookings[room] = title
    return "booked"


def main():
    agent = create_agent(ChatOpenAI(model="room-booker"), [free_rooms, book_room])
    chores()
    agent.invoke({"messages": [("user", 'Book a room on Friday for the "Atlas" review.')]})
    chores()
    room, title = bookings.popitem()
    print(room, title)


main()
