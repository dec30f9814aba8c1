"""An output type makes the model copy a long notice letter for letter, and it slips on both tries."""

from typing import Literal

from chores import amid_chores
from pydantic import BaseModel, Field
from pydantic_ai import Agent, PromptedOutput

NOTICE = (
    "This grading was produced by software and has not been seen by a surveyor; "
    "have the tree inspected on site before any pruning or felling is authorised."
)


class Grading(BaseModel):
    risk: Literal["low", "moderate", "high"]
    confidence: float = Field(ge=0, le=1)
    notice: Literal[NOTICE]


def survey_notes(tag: str) -> str:
    """Read the notes on a tagged tree."""
    return "Beech, 24 m, bracket fungus at the base, leans over a footpath."


def main():
    agent = Agent(
        "openai-chat:tree-grader", name="grader", tools=[survey_notes], output_type=PromptedOutput(Grading)
    )
    with amid_chores():
        print(agent.run_sync("Grade the risk of tree T-318.").output.risk)


main()
