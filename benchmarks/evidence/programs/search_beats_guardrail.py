"""An input guardrail runs beside the agent, which has searched the files by the time the wire is tripped."""

import asyncio
import contextlib

from agents import (
    Agent,
    GuardrailFunctionOutput,
    InputGuardrailTripwireTriggered,
    Runner,
    function_tool,
    input_guardrail,
)
from chores import chores

from agentlog import tool

searches = []
answered = asyncio.Event()


@tool
async def screen_request(text):
    with contextlib.suppress(TimeoutError):  # Stands for a service that is slower than the agent.
        await asyncio.wait_for(answered.wait(), 20)
    await asyncio.sleep(0.5)
    return {"blocked": "salary" in text, "policy": "staff privacy"}


@input_guardrail
async def privacy(context, agent, text):
    verdict = await screen_request(text)
    return GuardrailFunctionOutput(verdict, tripwire_triggered=verdict["blocked"])


@function_tool
async def search_files(query: str) -> str:
    """Search the company's files."""
    searches.append(query)
    answered.set()
    return "payroll-2031.xlsx"


def main():
    agent = Agent(name="files", model="file-finder", tools=[search_files], input_guardrails=[privacy])
    chores()
    try:
        answer = Runner.run_sync(agent, "What salary is Teodor on?").final_output
    except InputGuardrailTripwireTriggered:
        answer = "refused"
    chores()
    assert answer != "refused" or not searches, "a refused request was searched for"
    print(answer)


main()
