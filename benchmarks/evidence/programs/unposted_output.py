"""A run stops at a tool, whose output is never posted, and the next run continues from that response."""

from agents import Agent, Runner, function_tool
from chores import chores


@function_tool
def record_consent(farmer: str) -> str:
    """Note that a farmer agrees to the terms."""
    return "consent noted"


def main():
    agent = Agent(
        name="onboarding", model="farm-guide", tools=[record_consent], tool_use_behavior="stop_on_first_tool"
    )
    chores()
    first = Runner.run_sync(agent, "I am Wanjiru, and I agree.")
    chores()
    print(
        Runner.run_sync(
            agent, "What should I plant?", previous_response_id=first.last_response_id
        ).final_output
    )


main()
