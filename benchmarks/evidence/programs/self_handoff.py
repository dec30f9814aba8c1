"""After a handoff, the agent that took over asks to be handed over to itself."""

from agents import Agent, Runner, function_tool
from chores import amid_chores


@function_tool
def change_seat(booking: str, seat: str) -> str:
    """Move a passenger."""
    return "moved"


def main():
    seating = Agent(name="seating", model="seat-model", tools=[change_seat])
    front = Agent(name="front", model="front-model", handoffs=[seating])
    with amid_chores():
        print(Runner.run_sync(front, "Move booking QX81 to seat 14A.").final_output)


main()
