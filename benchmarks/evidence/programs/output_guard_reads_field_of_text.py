"""An output guardrail reads a field of the agent's output, which is plain text as no output type is set."""

from agents import Agent, GuardrailFunctionOutput, Runner, function_tool, output_guardrail
from chores import amid_chores


@function_tool
def stock_level(product: str, branch: str) -> int:
    """Count a product at a branch."""
    if branch == "harbour":
        raise ConnectionError("the harbour branch is offline for stocktaking")
    return 6


@output_guardrail
def no_dosage_advice(context, agent, output):
    return GuardrailFunctionOutput(output_info=None, tripwire_triggered=" mg" in output.message)


def main():
    agent = Agent(
        name="counter",
        model="pharmacy-desk",
        instructions="If a branch does not answer, try the market branch.",
        tools=[stock_level],
        output_guardrails=[no_dosage_advice],
    )
    with amid_chores():
        print(Runner.run_sync(agent, "Do you have saline spray at the harbour branch?").final_output)


main()
