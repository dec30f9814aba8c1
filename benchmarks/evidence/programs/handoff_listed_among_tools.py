"""A handoff is put among a second agent's tools, and the run breaks when that agent's tools are listed."""

from agents import Agent, Runner, function_tool, handoff
from chores import amid_chores


@function_tool
def read_meter(account: str) -> int:
    """Read an account's electricity meter."""
    return 48210


def main():
    refunds = Agent(name="refunds", model="refund-desk")
    billing = Agent(
        name="billing",
        model="billing-desk",
        instructions="Compare the bill with the meter, and pass an overcharge on to refunds.",
        tools=[read_meter, handoff(refunds)],
    )
    front = Agent(name="front", model="front-desk", handoffs=[billing])
    with amid_chores():
        for question in ("When are you open?", "My bill for account E-77 looks too high."):
            print(Runner.run_sync(front, question).final_output)


main()
