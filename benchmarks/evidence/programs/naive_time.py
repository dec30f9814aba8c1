"""One tool gives a time with no zone, inside a dataclass, and a comparison fails."""

from dataclasses import dataclass
from datetime import UTC, datetime

from chores import chores

from agentlog import tool


@dataclass
class Licence:
    holder: str
    expires: datetime


@tool
def read_licence(holder):
    return Licence(holder, datetime(2031, 5, 1, tzinfo=None if holder == "initech" else UTC))


def is_valid(licence, now):
    return licence.expires > now


def main():
    chores()
    licences = [read_licence(name) for name in ("acme", "globex", "initech", "umbrella")]
    chores()
    return [is_valid(licence, datetime(2030, 1, 1, tzinfo=UTC)) for licence in licences]


print(main())
