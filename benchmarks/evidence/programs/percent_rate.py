"""A rate comes as a percentage where a fraction is wanted, and the price goes below zero."""

from dataclasses import dataclass

from chores import chores

from agentlog import tool


@tool
def discount_for(code):
    return 15


@dataclass
class Invoice:
    net: float

    def __post_init__(self):
        if self.net < 0:
            raise ValueError("an invoice cannot be negative")


def bill(gross, code):
    share = 1 - discount_for(code)
    chores()
    return Invoice(round(gross * share, 2))


chores()
print(bill(80.0, "SPRING").net)
