"""A model keeps calling a tool that has answered, and never gives its typed output."""

from agents import Agent, Runner, function_tool
from chores import amid_chores
from pydantic import BaseModel


class Plan(BaseModel):
    stages: list[str]


@function_tool
def list_specialists(area: str) -> str:
    """The agents that a plan may use."""
    return "translator, summariser"


def main():
    planner = Agent(name="planner", model="plan-model", tools=[list_specialists], output_type=Plan)
    with amid_chores():
        print(Runner.run_sync(planner, "Sum up this memo in Polish.", max_turns=6).final_output)


main()
