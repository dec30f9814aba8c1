"""A triage agent says that it will hand over but calls nothing, so the specialist's output never comes."""

from agents import Agent, Runner, function_tool
from chores import chores
from pydantic import BaseModel


class Visit(BaseModel):
    weekday: str


@function_tool
def find_contract(street: str) -> str:
    """Find the service contract for an address."""
    return "boiler cover, paid up"


def main():
    heating = Agent(name="heating", model="heating-planner", output_type=Visit)
    triage = Agent(name="reception", model="call-taker", tools=[find_contract], handoffs=[heating])
    chores()
    visit = Runner.run_sync(triage, "No hot water at 4 Alder Row.").final_output
    chores()
    print(visit.weekday)


main()
