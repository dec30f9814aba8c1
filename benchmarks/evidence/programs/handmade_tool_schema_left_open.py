"""A tool made by hand is sent as strict with a schema that allows further properties, and is refused."""

from agents import Agent, FunctionTool, Runner, function_tool
from chores import amid_chores
from pydantic import BaseModel


class Entry(BaseModel):
    runner: str
    age: int


async def enter(context, arguments):
    return f"{Entry.model_validate_json(arguments).runner} has bib 212"


@function_tool
def places_left(race: str) -> int:
    """Count a race's free places."""
    return 17


def main():
    entry = FunctionTool("enter_runner", "Enter a runner.", Entry.model_json_schema(), enter)
    entry.params_json_schema = Entry.model_json_schema()
    agent = Agent("entries", model="race-secretary", tools=[places_left, entry])
    with amid_chores():
        print(Runner.run_sync(agent, "Enter Odile, 34, for the fell race.").final_output)


main()
