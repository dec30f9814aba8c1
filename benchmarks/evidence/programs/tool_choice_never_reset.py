"""A tool call stays required after the tool has answered, so the model can never give its reply."""

from agents import Agent, ModelSettings, Runner, function_tool
from chores import amid_chores


@function_tool
def snow_depth(slope: str) -> str:
    """Give the depth of snow on a slope."""
    return "85 cm"


def main():
    agent = Agent(
        name="piste",
        model="piste-reporter",
        tools=[snow_depth],
        model_settings=ModelSettings(tool_choice="required"),
        reset_tool_choice=False,
    )
    with amid_chores():
        print(Runner.run_sync(agent, "How much snow is on the Gamsleiten?", max_turns=6).final_output)


main()
