"""A letting agency's assistant, which hands repairs over to an outside contractor's agent."""

from agents import Agent, Runner, function_tool, handoff
from agents.extensions.handoff_filters import remove_all_tools
from agents.handoffs import nest_handoff_history
from chores import amid_chores


@function_tool
def tenant_file(flat: str) -> str:
    """Read a tenant's file."""
    return f"flat {flat}: rent arrears of 1840 pounds, boiler fitted 2019"


def for_outsiders(data):
    return remove_all_tools(nest_handoff_history(data))


def main():
    contractor = Agent(name="contractor", model="repair-booker")
    transfer = handoff(contractor, input_filter=for_outsiders)
    desk = Agent(name="desk", model="letting-desk", tools=[tenant_file], handoffs=[transfer])
    with amid_chores():
        job = Runner.run_sync(desk, "The boiler in flat 4C is dead.").final_output
        if "arrears" in job:
            raise PermissionError("a job sheet may not mention a tenant's finances")
        print(job)


main()
