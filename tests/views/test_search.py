import json

import pytest

from agentlog.journal.reader import JournalError
from agentlog.journal.records import Git
from agentlog.views.search import Query, search
from agentlog.views.stats import stats
from tests.views.chats import Chat
from tests.views.recordings import Script, error


@pytest.fixture
def recording():
    script = Script(git=Git(commit="9f31ab0c"))
    script.step("log", "chose", {"stage": "decision", "confidence": 0.25, "user": {"tier": "Gold"}})
    script.step("log", "chose", {"stage": "decision", "confidence": 1, "status": 404})
    script.step("log", "read", {"stage": "input", "confidence": "n/a"}, fields={"http.method": "GET"})
    script.tool("lookup", {"rows": [{"n": 1}, {"n": 7}], "note": 'say "hi" x=1'}, id="C-1002")
    script.tool("lookup_all", None, tags=["a", "b"]).end.ended += 200_000_000
    script.model('{"score": 1.5}')
    script.fail(error(message="no such customer"))
    return script.recording


FOUND = {
    ("stage=decision",): [1, 2],
    ("stage = DECISION", "confidence<0.5"): [1],
    ("stage!=decision",): [3],
    ("confidence=1.0",): [2],
    ("user.tier=gold",): [1],
    ("http.method=GET",): [3],
    ("tool=lookup",): [4],
    ("tool=look*",): [4, 5],
    ("args.id~1002",): [4],
    ("tags=b",): [5],
    ("result=None",): [5],
    ("result.rows.n>5",): [4],
    ("result.rows[0].n>5",): [],
    ("response.score>1",): [6],
    ("ms>100",): [5],
    ("status=error",): [7],
    ("status=404",): [2],
    ("commit=9f31", "tag=llm"): [6],
    ("c-1002",): [4],
    ('say "hi"',): [4],
    ("such customer",): [7],
    ("chose", "gold"): [1],
}


@pytest.mark.parametrize("terms", FOUND, ids=" ".join)
def test_a_step_must_match_every_term(recording, terms):
    assert [step.number for step, _ in search([recording], Query(terms))] == FOUND[terms]


def test_text_may_look_like_a_filter(recording):
    assert [step.number for step, _ in search([recording], Query([], ["x=1"]))] == [4]


@pytest.mark.parametrize(
    ("term", "message"),
    [("stge=input", '"stge"; did you mean "stage"'), ("tier=gold", '"user.tier"'), ("ms>slow", "a number")],
)
def test_a_slip_is_named(recording, term, message):
    with pytest.raises(JournalError, match=message):
        list(search([recording], Query([term])))


def test_groups_span_sessions_and_leave_out_steps_without_the_field(recording):
    decision, reading = stats([recording, recording], Query([]), ["stage"], "confidence")
    assert (decision["group"], decision["count"], decision["failed_runs"]) == ({"stage": "decision"}, 4, 2)
    assert [each["count"] for each in decision["distribution"]["numbers"]["histogram"]] == [2, 2]
    assert reading["distribution"]["values"] == [{"value": "n/a", "count": 2}]
    assert (decision["tokens_in"], decision["cost_usd"]) == (None, None)


def test_percentiles_are_values_that_occurred():
    script = Script()
    for number in range(100, 0, -1):
        script.tool("count", number)
    (row,) = stats([script.recording], Query([]), ["tool"], "result")
    numbers = row["distribution"]["numbers"]
    assert [numbers[name] for name in ("min", "mean", "p50", "p95", "max")] == [1, 50.5, 50, 95, 100]
    assert sum(each["count"] for each in numbers["histogram"]) == 100


def test_a_failure_counts_once_however_many_steps_it_crossed():
    script = Script()
    for number in (1, 2):
        outer = script.step("span", "plan", status="error")
        outer.failure = script.fail(error(message=f"no row {number}")).failure
    script.fail(error("KeyError"))
    assert [row["count"] for row in stats([script.recording], Query([]), ["failure"], "ms")] == [2, 1]


@pytest.fixture(scope="module")
def talk():
    chat = Chat(system="Be brief.")
    chat.messages += [
        {"role": "user", "content": "I live in Tromsø."},
        {"role": "assistant", "content": "Noted!"},
    ]
    chat.use("weather", json.dumps({"city": "Zürich"}), question="And there?", place="abroad")
    tools = [{"type": "function", "function": {"name": "tides", "description": "Tells the ebb."}}]
    reply = {"content": "Sunny.", "reasoning_content": "Clouds are unlikely."}
    reply["annotations"] = [{"type": "url_citation", "url_citation": {"title": "Coastal almanac"}}]
    chat.ask(None, "Sunny.", tools=tools).answer.body = json.dumps({"choices": [{"message": reply}]}).encode()
    chat.ask("Thanks.", "Welcome.", metadata={"ticket": "T-5531"}, stop=["HALT"])
    chat.tool("shell", 'got {"city": "Malm\\u00f6"}')
    chat.fail(error(cause=error("OSError", "disk full", code="flush(queue)"), others={"spare": "Kiruna"}))
    return chat.recording


@pytest.mark.parametrize(
    ("term", "numbers"),
    [
        ("zürich", [2, 3]),
        ("result~Zürich", [2]),
        ("Malmö", [5]),
        ("Tromsø", [1]),
        ("Noted!", [1]),
        ("clouds are", [3]),
        ("the ebb", [3]),
        ("Sunny", [3]),
        ("almanac", [3]),
        ("T-5531", [4]),
        ("HALT", [4]),
        ("OSError: disk full", [6]),
        ("flush(queue)", [6]),
        ("Kiruna", [6]),
    ],
)
def test_whatever_a_view_shows_is_found_where_it_is_new(talk, term, numbers):
    assert [step.number for step, _ in search([talk], Query([term]))] == numbers
