"""Nothing is called safe or unchanged that was not compared in full."""

import threading
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from agentlog.views.comparison.diff import diff
from agentlog.views.comparison.diff_text import diff_lines
from agentlog.views.comparison.validation import validate
from tests.views.chats import Chat


class Ledger:
    def __init__(self, amounts, guard=None):
        self.book, self.guard = {"amounts": amounts}, guard


def amounts(size, is_swapped):
    found = list(range(size))
    middle = size // 2
    if is_swapped:
        found[middle], found[middle + 1] = found[middle + 1], found[middle]
    return found


MAKERS = {
    "table": lambda swapped: pd.DataFrame({"customer": range(50), "amount": amounts(50, swapped)}),
    "array": lambda swapped: np.array(amounts(200_000, swapped)),
    "text": lambda swapped: "word " * 240_000 + str(amounts(4, swapped)),
    "object": lambda swapped: Ledger(amounts(50, swapped)),
    "object in a dict": lambda swapped: {"ledger": Ledger(amounts(50, swapped))},
}


def runs(a, b, *, as_argument=False):
    chats = Chat(), Chat("sess_b")
    for chat, value in zip(chats, (a, b), strict=True):
        chat.tool("price", 10, item="pen")
        chat.tool("save", None, rows=value) if as_argument else chat.tool("load", value)
    return [chat.recording for chat in chats]


@pytest.mark.parametrize("as_argument", [False, True])
@pytest.mark.parametrize("kind", MAKERS)
def test_a_value_without_a_whole_snapshot_is_compared_by_its_digest(kind, as_argument):
    make = MAKERS[kind]
    same, swapped = (runs(make(False), make(flag), as_argument=as_argument) for flag in (False, True))
    assert (validate(*same)["decision"], diff(*same)["counts"]["same"]) == ("SAFE", 2)
    assert validate(*swapped)["decision"] == ("CAUTION" if as_argument else "UNSAFE")
    assert diff(*swapped)["first_divergence"]["differences"]
    assert diff(*swapped)["actions"][0]["kind"] == ("effect" if as_argument else "result")


@pytest.mark.parametrize("as_argument", [False, True])
def test_a_value_without_a_digest_is_called_not_compared(as_argument):
    both = runs(*(Ledger([1], threading.Lock()) for _ in "ab"), as_argument=as_argument)
    found = validate(*both)
    assert [each["rule"] for each in found["findings"]] == ["not_compared"]
    assert (found["safe_to_merge"], found["evidence"]["unchanged"]) == (False, 1)
    text = "\n".join(diff_lines(diff(*both), None))
    assert "No divergence was seen, but 1 step could not be compared in full." in text


@pytest.mark.parametrize(("second", "decision"), [((1, 2), "SAFE"), ((2, 1), "REVIEW"), ((3, 4), "SAFE")])
def test_uuids_that_both_runs_hold_are_values_and_fresh_ones_are_not(second, decision):
    def paying(name, customers):
        chat = Chat(name)
        for customer, amount in zip(customers, (10, 990), strict=True):
            chat.tool("pay", "ok", customer=f"5f0c1a52-7b1e-4c0a-9d33-0a1b2c3d4e5{customer}", amount=amount)
        return chat.recording

    assert validate(paying("sess_a", (1, 2)), paying("sess_b", second))["decision"] == decision


@pytest.mark.parametrize("as_argument", [False, True])
@pytest.mark.parametrize(
    ("a", "b"),
    [(Decimal("2.5"), "2.5"), (date(2031, 5, 20), "2031-05-20"), ((1, 2), [1, 2]), ({1: 0}, {"1": 0})],
)
def test_values_that_json_writes_alike_differ_by_their_types(a, b, as_argument):
    runs = Chat("sess_a"), Chat("sess_b")
    for chat, value in zip(runs, (a, b), strict=True):
        chat.tool("load", "ok" if as_argument else {"it": value}, row={"it": value} if as_argument else 1)
    recordings = [chat.recording for chat in runs]
    assert diff(*recordings)["first_divergence"]["differences"][0]["field"].endswith(" types")
    assert validate(*recordings)["decision"] != "SAFE"
