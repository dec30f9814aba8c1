"""A model that is set for the run does not reach an agent used as a tool, whose failure becomes a text."""

from agents import Agent, RunConfig, Runner, function_tool
from chores import chores

surveyor = Agent(
    name="surveyor", model="stock-model", instructions="Give a summit's height in metres, digits only."
)


@function_tool
async def summit_height(summit: str) -> str:
    """Ask the surveyor for a height."""
    return (await Runner.run(surveyor, summit)).final_output


def main():
    guide = Agent(name="guide", instructions="Answer with digits only.", tools=[summit_height])
    chores()
    result = Runner.run_sync(guide, "How high is Grauhorn?", run_config=RunConfig(model="house-model"))
    chores()
    print(int(result.final_output))


main()
