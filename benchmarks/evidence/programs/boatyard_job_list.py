"""A boatyard's assistant talks a fitter through the open jobs."""

from chores import amid_chores, chores
from pydantic_ai import Agent, ModelRetry, RunContext
from pydantic_ai.models.openai import OpenAIChatModel

from agentlog import tool

STORES = {"anode-m8": 11, "impeller-40": 2}
jobs = ["antifoul the Petrel", "rewire the Dunlin"]
agent = Agent(OpenAIChatModel("yard-foreman"), name="yard", deps_type=list)


@agent.system_prompt
def open_jobs(context: RunContext[list]) -> str:
    return f"Open jobs, most urgent first: {'; '.join(context.deps)}"


@agent.tool_plain
def parts_in_store(part: str) -> int:
    """How many of a part are on the shelf."""
    if part not in STORES:
        raise ModelRetry(f"No such part number. The store lists {', '.join(STORES)}.")
    return STORES[part]


@tool
def sign_off(job):
    jobs.remove(job)
    return {"done": job, "open": list(jobs)}


def main():
    chores()
    first = agent.run_sync("Have we any anodes?", deps=jobs)
    print(first.output)
    sign_off("antifoul the Petrel")
    with amid_chores():
        second = agent.run_sync("What do I do next?", deps=jobs, message_history=first.all_messages())
    print(second.output)


main()
