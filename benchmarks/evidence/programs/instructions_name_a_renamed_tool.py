"""The instructions still give a tool's old name, the model calls it, and the session ends."""

from agents import Agent, Runner, function_tool
from chores import amid_chores


@function_tool
def find_pet(chip: str) -> str:
    """Find a pet by its chip number."""
    if not chip.isdigit():
        raise ValueError("give the chip number without spaces")
    return "patient 312, a spaniel"


@function_tool
def book_vaccination(patient: int) -> str:
    """Book the next free vaccination."""
    return f"patient {patient}: Tuesday at 10:20"


def main():
    agent = Agent(
        name="reception",
        model="vet-desk",
        instructions="Identify the animal with find_pet, then call schedule_vaccination.",
        tools=[find_pet, book_vaccination],
    )
    with amid_chores():
        print(Runner.run_sync(agent, "My dog needs her booster. The chip is 826 0041.").final_output)


main()
