"""A reply breaks a pydantic schema, which raises inside the library."""

from typing import Literal

from chores import ask, chores
from pydantic import BaseModel


class Triage(BaseModel):
    priority: Literal["low", "high"]
    team: str


def triage(ticket):
    try:
        return Triage.model_validate_json(
            ask(f"Triage: {ticket}", '{"priority": "urgent", "team": "billing"}', "triager")
        )
    finally:
        chores()


chores()
print(triage("I was charged twice").priority)
