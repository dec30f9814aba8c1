"""Nothing is called safe or unchanged that was not compared in full."""

import threading
import uuid
from collections import OrderedDict
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import msgspec
import numpy as np
import pandas as pd
import pydantic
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
    "table with a time zone": lambda swapped: pd.DataFrame(
        {"at": pd.to_datetime(amounts(50, swapped), utc=True)}
    ),
    "table of months": lambda swapped: pd.DataFrame(
        {"month": pd.period_range("2031-01", periods=50, freq="M")[amounts(50, swapped)]}
    ),
    "table of bins": lambda swapped: pd.DataFrame({"bin": pd.cut(amounts(50, swapped), 50)}),
    "table of ordered categories": lambda swapped: pd.DataFrame(
        {"rank": pd.Categorical(range(50), amounts(50, swapped), ordered=True)}
    ),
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


@pytest.mark.parametrize(("second", "decision"), [([2, 1], "REVIEW"), ([1, 3], "UNSAFE")], ids=str)
def test_another_order_in_a_preview_may_be_that_of_a_set(second, decision):
    assert (
        validate(*runs(*(Ledger(each, threading.Lock()) for each in ([1, 2], second))))["decision"]
        == decision
    )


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


class Account(pydantic.BaseModel):
    name: str = "Ada"
    _limit: int = 5


def with_limit(limit):
    account = Account()
    account._limit = limit
    return account


@pytest.mark.parametrize(
    ("a", "b"),
    [(OrderedDict(best=9, worst=1), OrderedDict(worst=1, best=9)), (with_limit(5), with_limit(500))],
)
def test_values_that_python_calls_unequal_are_not_the_same(a, b):
    assert [validate(*runs(a, other))["decision"] for other in (a, b)] == ["SAFE", "UNSAFE"]


@pytest.mark.parametrize("as_argument", [False, True])
def test_equal_objects_are_the_same_though_their_sets_iterate_in_another_order(as_argument):
    a, b = Ledger(None), Ledger(None)
    a.guard, b.guard = set([0, 8, 16]), set([16, 8, 0])  # noqa: C405
    assert list(a.guard) != list(b.guard)
    both = runs(a, b, as_argument=as_argument)
    assert (validate(*both)["decision"], diff(*both)["counts"]["same"]) == ("SAFE", 2)


def test_a_tool_that_returns_nothing_is_compared_by_what_it_prints():
    both = runs(None, None)
    for recording, total in zip(both, (12, 1200), strict=True):
        recording.steps[-1].end.stdout = f"TOTAL {total}\n"
    assert diff(*both)["first_divergence"]["differences"][0]["field"] == "stdout"
    assert validate(*both)["decision"] == "CAUTION"


@pytest.mark.parametrize(
    ("scores", "decision"), [((9, 8, 6, 5, 3, 1), "UNSAFE"), ((9, 3, 6, 1, 8, 5), "SAFE")]
)
def test_the_order_of_a_dict_counts_only_if_it_is_a_ranking(scores, decision):
    vendors = dict(zip("fbdace", scores, strict=True))
    assert validate(*runs(vendors, dict(reversed(vendors.items()))))["decision"] == decision


def test_a_dict_that_was_in_the_order_of_its_numbers_by_chance_gets_a_caution():
    limits = dict(zip("fbdace", range(6), strict=True))
    assert validate(*runs(limits, dict(sorted(limits.items()))))["decision"] == "CAUTION"


def test_every_choice_of_a_reply_is_compared():
    chats = Chat(), Chat("sess_b")
    for chat, second in zip(chats, ("yes", "no"), strict=True):
        answer = chat.ask("Is it spam?", "yes").answer
        choices = [{"message": {"role": "assistant", "content": text}} for text in ("yes", second)]
        answer.body, answer.finish = msgspec.Raw(msgspec.json.encode({"choices": choices})), ["stop", "stop"]
    [found] = diff(*(chat.recording for chat in chats))["first_divergence"]["differences"]
    assert (found["a"], found["b"]) == ("yes", "no")


MONDAY, THURSDAY = datetime(2031, 3, 3, 9, 7, 13, tzinfo=UTC), datetime(2031, 3, 6, 16, 52, 41, tzinfo=UTC)
TIMES = {
    "the clock": (lambda now: now, "volatile"),
    "the clock, in seconds": (lambda now: now.timestamp(), "volatile"),
    "the clock, in milliseconds": (lambda now: int(now.timestamp() * 1000), "volatile"),
    "a local time a month ahead": (lambda now: (now + timedelta(30, hours=12)).isoformat(), "volatile"),
    "a day ahead": (lambda now: now + timedelta(1, seconds=now.day - 4), "volatile"),
    "a day ahead, in seconds": (lambda now: now.timestamp() + 86_400 + now.day - 4, "volatile"),
    "a constant": (lambda _: "2029-12-30T23:59:59Z", "same"),
    "a constant that was changed": (lambda now: f"202{now.day}-12-30T23:59:59Z", "changed"),
    "a term that was changed": (lambda now: now + timedelta(days=now.day * 10), "changed"),
    "a term that grew by hours": (lambda now: now + timedelta(hours=now.day), "changed"),
    "a term that grew by minutes": (lambda now: now.timestamp() + 300 * now.day, "changed"),
    "the clock, in nanoseconds": (lambda now: int(now.timestamp()) * 10**9, "volatile"),
    "the clock, in a file's name": (lambda now: f"report_{now:%Y%m%d_%H%M%S}.txt", "volatile"),
    "the clock, cut to the minute": (lambda now: now.replace(second=0), "volatile"),
    "a constant near one of the runs": (lambda _: MONDAY, "same"),
}


@pytest.mark.parametrize(("time", "change"), TIMES.values(), ids=TIMES)
def test_a_time_is_volatile_only_if_it_moves_with_the_clock(time, change):
    chats = Chat(), Chat("sess_b")
    for chat, now in zip(chats, (MONDAY, THURSDAY), strict=True):
        chat.tool("price", 10, item="pen")
        chat.tool("set_expiry", "ok", at=time(now))
        for step in chat.recording.steps:
            step.first.at += int(now.timestamp()) * 10**9
            step.end.ended += int(now.timestamp()) * 10**9
    both = [chat.recording for chat in chats]
    assert [step["change"] for step in diff(*both)["steps"]] == [change] * (change != "same")
    assert (validate(*both)["decision"] == "SAFE") == (change != "changed")
    assert any(one["kind"] == "effect" for one in diff(*both)["actions"]) == (change == "changed")


@pytest.mark.parametrize(("deleted", "kind"), [("draft", "wording"), ("final", "effect"), (None, "effect")])
def test_a_fresh_uuid_stands_for_the_call_that_made_it(deleted, kind):
    def deleting(session, name):
        chat, ids = Chat(session), {each: str(uuid.uuid4()) for each in ("draft", "final", None)}
        for each in ("draft", "final"):
            chat.tool("create", ids[each], title=each)
        chat.tool("delete", "ok", page=ids[name], request_id=str(uuid.uuid4()))
        return chat.recording

    actions = diff(deleting("sess_a", deleted and "draft"), deleting("sess_b", deleted))["actions"]
    assert [one["kind"] for one in actions if one["name"] == "delete"] == [kind]


@pytest.mark.parametrize(("granted", "decision"), [("owner", "SAFE"), ("guest", "CAUTION")])
def test_a_uuid_of_the_programs_own_stands_for_what_was_created_with_it(granted, decision):
    def granting(session, name):
        chat, ids = Chat(session), {each: str(uuid.uuid4()) for each in ("owner", "guest")}
        for each, made in ids.items():
            chat.tool("create_user", "ok", user=made, role=each)
        chat.tool("grant_admin", "ok", user=ids[name])
        return chat.recording

    assert validate(granting("sess_a", "owner"), granting("sess_b", granted))["decision"] == decision
