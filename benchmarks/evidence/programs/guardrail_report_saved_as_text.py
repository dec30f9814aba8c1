"""An agent that grants refunds, paused for a person's approval."""

import json
from pathlib import Path

from agents import Agent, GuardrailFunctionOutput, Runner, function_tool, input_guardrail
from chores import chores
from pydantic import BaseModel

from agentlog import tool


class Screening(BaseModel):
    risk: str
    past_claims: int


@input_guardrail(run_in_parallel=False)
def fraud_check(context, agent, text):
    return GuardrailFunctionOutput(Screening(risk="slight", past_claims=2), tripwire_triggered=False)


@function_tool(needs_approval=True)
def refund(ticket: str) -> str:
    """Refund a ticket."""
    return "refunded"


@tool
def park_run(path, screenings, pending):
    return Path(path).write_text(json.dumps({"screenings": screenings, "pending": pending}, default=str))


@tool
def load_run(path):
    return json.loads(Path(path).read_text())


def main():
    agent = Agent(name="refunds", model="box-office", tools=[refund], input_guardrails=[fraud_check])
    chores()
    result = Runner.run_sync(agent, "Please refund ticket TK-2286.")
    screenings = [each.output.output_info for each in result.input_guardrail_results]
    park_run("paused.json", screenings, [each.name for each in result.interruptions])
    chores()
    parked = load_run("paused.json")
    print(f"Approve {parked['pending'][0]}? The risk is {parked['screenings'][0]['risk']}.")


main()
