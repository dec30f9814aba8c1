"""A searcher has one turn, which its own tool uses up. The error is swallowed, and no finding is left."""

from agents import Agent, AgentsException, ModelSettings, Runner, function_tool
from chores import chores


@function_tool
def search_almanac(words: str) -> str:
    """Search the almanac."""
    return "Garlic goes in before the first frost."


searcher = Agent(
    name="searcher",
    model="almanac-reader",
    tools=[search_almanac],
    model_settings=ModelSettings(tool_choice="required"),
)


def research(question):
    try:
        return Runner.run_sync(searcher, question, max_turns=1).final_output
    except AgentsException:
        return None


def main():
    chores()
    finding = research("When is garlic planted?")
    chores()
    print(finding.strip())


main()
