"""One agent's date format reaches a tool of another agent, in another session."""

from datetime import date

from chores import ask, chores

from agentlog import session, tool


@tool
def book_room(room, day):
    return date.fromisoformat(day)


with session("planner", "find a day"):
    chores()
    answer = ask("When is everyone free?", "Everyone is free on 03/04/2031 after lunch.")
    chores()
with session("booker", "book it"):
    chores()
    print(book_room("Aurora", answer.split()[4]))
