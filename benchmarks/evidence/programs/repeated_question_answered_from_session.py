"""Nothing raises: asked the same again, an agent repeats the reading in its session and calls no tool."""

from agents import Agent, Runner, SQLiteSession, function_tool
from chores import chores

garage = {"free": 58}


@function_tool
def free_spaces() -> int:
    """Count the free parking spaces at this moment."""
    return garage["free"]


def main():
    agent = Agent(name="parking", model="parking-desk", tools=[free_spaces])
    session = SQLiteSession("driver-3")
    chores()
    Runner.run_sync(agent, "How many spaces are free now?", session=session)
    garage["free"] = 6
    answer = Runner.run_sync(agent, "How many spaces are free now?", session=session).final_output
    chores()
    print(answer)


main()
