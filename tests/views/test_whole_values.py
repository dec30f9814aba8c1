"""Nothing is called safe or unchanged that was not compared in full."""

import threading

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
