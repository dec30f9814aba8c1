import pytest

from agentlog.views.comparison.diff import diff
from agentlog.views.comparison.diff_text import diff_lines
from tests.views.chats import Chat

ORDER = {"order": "W-17", "item": "kettle", "card": "visa-881", "total": 49.5}
THOUGHT = "The customer wants the money back, so I should look at the order first."


def shop(name, *calls, greeting="Hello."):
    chat = Chat(name)
    chat.ask("I want my money back.", greeting)
    for tool, result, args in calls:
        chat.use(tool, result, **args)
    return chat.recording


def compared(a, b):
    found = diff(shop("sess_a", *a), shop("sess_b", *b, greeting="Hi there!"))
    return found, list(diff_lines(found, 20))


def kinds(found):
    return [(action["kind"], action["name"], action["change"]) for action in found["actions"]]


@pytest.mark.parametrize("names", [("get_order", "find_faq", "ponder", "refund"), ("t1", "t2", "t3", "t4")])
def test_the_action_that_differs_comes_before_lookups_and_wording(names):
    order, faq, ponder, refund = names
    fetched = order, ORDER, {"order": "W-17"}
    found, lines = compared(
        [fetched, (refund, "done", {"order": "W-17", "amount": 49.5})],
        [
            (faq, {"title": "Returns", "days": 30, "url": "/faq/7"}, {"topic": "returns"}),
            (ponder, "", {"text": THOUGHT}),
            fetched,
            (refund, "done", {"order": "W-17", "amount": 495}),
        ],
    )
    assert kinds(found) == [
        ("effect", refund, "changed"),
        ("lookup", faq, "added"),
        ("wording", ponder, "added"),
    ]
    assert lines[:2] == [
        "Actions that differ (A → B):",
        f'  {refund} (A step 5, B step 9): amount: 49.5 → 495; both with order="W-17"',
    ]


def test_a_call_that_worked_is_set_against_the_attempt_that_worked():
    found, _ = compared(
        [("ship", "sent", {"to": "Oslo", "kilos": 2})],
        [
            ("ship", "Error: no such route", {"to": "Oslo", "kilos": 20}),
            ("ship", "sent", {"to": "Bern", "kilos": 3}),
        ],
    )
    assert kinds(found) == [("effect", "ship", "changed"), ("failed", "ship", "added")]
    assert found["actions"][0]["differences"][0] == {"field": "args.to", "a": "Oslo", "b": "Bern"}


def test_a_lookup_counts_when_it_supplied_the_value_or_answered_otherwise():
    found, _ = compared(
        [("get_rate", 1.1, {}), ("pay", "ok", {"card": "visa-1"})],
        [("get_rate", 9.9, {}), ("list_cards", ["visa-2"], {}), ("pay", "ok", {"card": "visa-2"})],
    )
    assert [kind for kind, *_ in kinds(found)] == ["effect", "result", "used"]


def test_no_value_of_a_large_action_is_left_out():
    legs = [
        {"train_number": f"ICE{n}", "travel_date": f"2031-03-1{n}", "seat_class": "first"} for n in range(6)
    ]
    _, lines = compared([], [("reserve", "ok", {"legs": legs, "note": "n" * 900, "card": "visa-2"})])
    assert all(value in lines[1] for value in ("only in B", "ICE5", "2031-03-15", "visa-2"))
    others = [leg | {"train_number": f"RE{n}"} for n, leg in enumerate(legs)]
    _, lines = compared([("reserve", "ok", {"legs": legs})], [("reserve", "ok", {"legs": others})])
    assert "RE5" in lines[1]


@pytest.mark.parametrize(
    ("a", "b", "kind"),
    [
        ("2031-03-01T09:00:00", "2031-03-01T21:00:00", "effect"),
        ("2031-03-01T09:02:11", "2031-03-01T09:02:53", "wording"),
        ("2031-03-01T09:02:11", "2031-03-01T14:02:53", "effect"),
    ],
)
def test_a_chosen_time_is_a_value_and_a_clock_reading_is_not(a, b, kind):
    found, _ = compared([("schedule", "ok", {"at": a})], [("schedule", "ok", {"at": b})])
    assert found["actions"][0]["kind"] == kind


@pytest.mark.parametrize("turns", [5, 120])
def test_a_changed_message_is_told_once_however_long_the_history(turns):
    chats = Chat(), Chat("sess_b")
    for chat in chats:
        for turn in range(turns):
            chat.ask(
                "changed" if (turn, chat) == (turns - 3, chats[1]) else f"question {turn}", f"answer {turn}"
            )
    found = diff(*(chat.recording for chat in chats))
    assert [(each["index"], each["b"]) for each in found["messages_diff"]] == [(2 * turns - 6, "changed")]
    assert (found["counts"]["same"], found["counts"]["changed"]) == (turns - 3, 3)


def test_another_schema_for_the_reply_is_a_change():
    chats = Chat(), Chat("sess_b")
    for chat, kind in zip(chats, ("number", "string"), strict=True):
        chat.ask("How many?", "3", response_format={"type": "json_schema", "json_schema": {"type": kind}})
    (found,) = diff(*(chat.recording for chat in chats))["first_divergence"]["differences"]
    assert found["field"] == "request.response_format.json_schema.type"


ONE, OTHER = (f"5f0c1a52-7b1e-4c0a-9d33-0a1b2c3d4e5{digit}" for digit in (1, 2))
APOLOGY = "We are sorry for the delay, and will pay back {} to your card this week."


@pytest.mark.parametrize(
    ("tool", "a", "b", "listed", "kind"),
    [
        ("drop", ONE, OTHER, [ONE, OTHER], "effect"),
        ("drop", ONE, OTHER, [], "wording"),
        ("send_mail", APOLOGY.format("$50"), APOLOGY.format("$500"), [], "effect"),
        ("send_mail", APOLOGY.format("$1,200"), APOLOGY.format("all 1200"), [], "wording"),
        ("find_and_delete", "a.txt", "b.txt", [], "effect"),
        ("check_in", "row-4", "row-5", [], "effect"),
        ("get_post", "row-4", "row-5", [], "lookup"),
    ],
)
def test_an_id_that_both_runs_know_and_a_figure_in_a_message_are_values(tool, a, b, listed, kind):
    found, _ = compared(*([("list_all", listed, {}), (tool, "ok", {"what": each})] for each in (a, b)))
    assert [action["kind"] for action in found["actions"]] == [kind]
