"""Late in a run the model calls a tool that it was never given, and the work so far is lost."""

from agents import Agent, Runner, function_tool
from chores import amid_chores

PAGES = {"deed-1871": "Sold to Amos Pike.", "deed-1904": "Left to Edith Pike.", "map-1910": "A scanned map."}


@function_tool
def search_archive(house: str) -> list[str]:
    """List the papers about a house."""
    return list(PAGES)


@function_tool
def read_paper(paper: str) -> str:
    """Read a paper."""
    return PAGES[paper]


def main():
    agent = Agent(name="historian", model="house-historian", tools=[search_archive, read_paper])
    with amid_chores():
        print(Runner.run_sync(agent, "Who has owned Mill Cottage?").final_output)


main()
