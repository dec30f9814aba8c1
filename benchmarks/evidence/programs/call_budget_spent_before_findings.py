"""An agent that inspects a house and reports its defects."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

ROOMS = {"cellar": "damp on the north wall", "kitchen": "sound", "attic": "two cracked rafters"}


class Survey(BaseModel):
    defects: list[str]


def inspect_room(room: str) -> str:
    """Give the state of a room."""
    return ROOMS[room]


def main():
    agent = create_agent(
        ChatOpenAI(model="house-surveyor"),
        [inspect_room],
        response_format=ToolStrategy(Survey),
        middleware=[ModelCallLimitMiddleware(run_limit=3)],
    )
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Survey the cellar, the kitchen and the attic.")]})
        print(state.get("structured_response").defects)


main()
