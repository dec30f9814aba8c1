"""No handoff fits a question, so a triage agent calls a tool that nobody gave it."""

from agents import Agent, Runner
from chores import amid_chores


def main():
    desks = [Agent(name=name, model="desk") for name in ("cards", "wires")]
    operator = Agent(
        name="operator", model="triage", instructions="Hand off, or else answer.", handoffs=desks
    )
    with amid_chores():
        for question in ("My card is bent.", "When is the next bank holiday?"):
            print(Runner.run_sync(operator, question).final_output)


main()
