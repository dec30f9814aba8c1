"""An agent's tools are withdrawn after one use, and its request still has the setting for parallel calls."""

from chores import amid_chores
from pydantic_ai import Agent, Tool
from pydantic_ai.models.openai import OpenAIChatModel


def snow_depth(slope: str) -> int:
    """Give the depth of snow in centimetres."""
    return 135


async def first_step_only(context, definition):
    return definition if context.run_step <= 1 else None


def main():
    agent = Agent(
        OpenAIChatModel("piste-reporter"),
        tools=[Tool(snow_depth, prepare=first_step_only)],
        model_settings={"extra_body": {"parallel_tool_calls": True}},
    )
    with amid_chores():
        print(agent.run_sync("How deep is the snow on the Gamsleiten?").output)


main()
