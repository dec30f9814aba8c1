"""The model gives its result beside a tool call, and the run ends without the tool."""

from chores import amid_chores
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

import agentlog

REGISTER = {}


class Outcome(BaseModel):
    pupil: str
    enrolled: bool


def enrol_pupil(pupil: str, course: str) -> str:
    """Enrol a pupil."""
    REGISTER[pupil] = course
    return "enrolled"


@agentlog.tool
def print_timetable(pupil):
    return f"{pupil}: {REGISTER[pupil]} on Tuesdays"


def main():
    model = OpenAIChatModel("school-secretary")
    agent = Agent(model, tools=[enrol_pupil], output_type=Outcome, end_strategy="early")
    with amid_chores():
        outcome = agent.run_sync("Put Imre down for the cello.").output
    print(print_timetable(outcome.pupil))


main()
