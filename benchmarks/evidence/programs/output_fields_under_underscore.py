"""A model wraps its output's fields in a key of its own, and does so again when told they are missing."""

from chores import amid_chores
from pydantic import BaseModel
from pydantic_ai import Agent


class Clue(BaseModel):
    wordplay: str
    clue: str


setter = Agent(
    "openai-chat:clue-setter",
    name="setter",
    output_type=Clue,
    instructions="Think about the wordplay first, then write one crossword clue.",
)


def set_clues(words):
    clues = {}
    for word in words:
        clues[word] = setter.run_sync(f"The answer is {word}.").output.clue
    return clues


def main():
    with amid_chores():
        for word, clue in set_clues(["LEMON", "TRACE"]).items():
            print(f"{clue} ({len(word)})")


main()
