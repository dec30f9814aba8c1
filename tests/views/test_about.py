"""A value that the user names, and the actions of a run that raised nothing."""

import json

import pytest

from agentlog.analysis.actions import Actions
from agentlog.analysis.typed_values import TypedValue, fold
from agentlog.journal.reader import JournalError
from agentlog.journal.records import Closed
from agentlog.views import tokens
from agentlog.views.context.plan import render_context
from agentlog.views.why import why, why_text
from tests.views.chats import Chat
from tests.views.recordings import error, lines_of

ROOMS = [{"room": f"R-{n}", "hotel": "Nord", "price": 1200.0 if n == 57 else 80 + n} for n in range(90)]


@pytest.fixture(scope="module")
def trip():
    chat = Chat(system="You reserve rooms.")
    chat.use(
        "find_rooms", json.dumps(ROOMS), question="A room in Tromsø on May 20th for Ada Berg.", city="Tromsø"
    )
    for number in range(30):
        chat.use("get_review", {"stars": 4, "text": f"Fine, says guest {number}"}, page=number)
    chat.ask(None, "Room R-57 costs $1,200.")
    args = {
        "room": "R-57",
        "price": 1200,
        "guest": "Ada Berg",
        "day": "2031-05-20",
        "card": "visa-4471",
        "tip": 37.5,
    }
    chat.use("reserve", "done", question="Take it.", **args)
    for number in range(10):
        chat.ask(f"Thanks {number}", "You are welcome.")
    return chat.recording


@pytest.mark.parametrize(
    ("typed", "holding", "lacking"),
    [
        (
            "1,200",
            ["1200.0", "for $1,200.00.", "1.200,00 €", "3,1200,7"],
            ["12000", "HAT1200", "1200.5", "0.1200"],
        ),
        (" $1200.0 ", ["1200", "1_200"], ["-1200", "1200-01-02"]),
        ("1 200", ["1200", "costs 1 200 kr"], []),
        ("-17.5", ["is -17.50"], ["17.5"]),
        ("007", ["agent 007"], ["7"]),
        ('"zürich hb"', ["ZÜRICH  HB", "Zu\u0308rich\nHB"], ["Zürich HBF"]),
        ("r-5", ["(R-5)"], ["R-57"]),
        ("a.b(", ["x a.b(c)"], ["axb("]),
        (
            "2031-05-20",
            ["May 20th", "20 May 2031", "5/20/2031", "2031-05-20T10:00"],
            ["May 20, 2030", "May 2"],
        ),
        ("May 20", ["2031-05-20"], ["2031-05-21"]),
        ("東京", ["明日は東京へ"], []),
    ],
)
def test_a_value_matches_as_people_type_it(typed, holding, lacking):
    value = TypedValue(typed)
    assert [text for text in (*holding, *lacking) if value.find(fold(text))] == holding


@pytest.mark.parametrize("budget", [300, 1000])
def test_the_context_shows_the_use_and_the_source(trip, budget):
    text = render_context(trip, budget, about="1,200")
    found = {line["tool"]: line["found"] for line in lines_of(text, "tool")}
    assert (found["find_rooms"]["at"], found["reserve"]["at"]) == ("result[57].price", "args.price")
    assert "get_review" not in found
    assert tokens.estimate(text) <= budget


def test_why_says_where_it_came_from_and_blames_no_party(trip):
    verdict = why(trip, about="r-57")
    assert (verdict["fault"], verdict["step"], verdict["name"]) == ("undetermined", 2, "find_rooms")
    assert [each["name"] for each in verdict["evidence"]] == ["find_rooms", "small-model", "reserve"]


@pytest.mark.parametrize(("typed", "place"), [("ada berg", "user message"), ("visa-4471", "args.card")])
def test_a_value_may_come_from_a_prompt_or_from_the_model(trip, typed, place):
    text = why_text(why(trip, about=typed))
    assert place in text
    assert ("the model wrote" in text) == (typed == "visa-4471")


def test_the_named_value_outranks_a_crash():
    chat = Chat()
    chat.use("get_total", {"cents": 4990}, question="Refund half.")
    chat.use("refund", "done", amount=2495)
    chat.fail(error())
    tags = [
        line.get("tool", line["tag"]) for line in lines_of(render_context(chat.recording, 1000, about="2495"))
    ]
    assert tags.index("refund") < tags.index("error")
    assert "get_total" in tags  # What the model had been given.


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("120,000", 'is not in sess_a; the nearest values are "1200"'),
        ("Ada Borg", 'the nearest values are "Ada Berg"'),
        ("zzzzqqq", "nothing like it"),
        ("  ", "give the wrong value"),
    ],
)
def test_a_value_that_is_not_in_the_run_gets_its_nearest_matches(trip, typed, said):
    with pytest.raises(JournalError, match=said):
        render_context(trip, 1000, about=typed)


def test_a_run_with_no_error_shows_its_actions_and_what_came_from_nowhere(trip):
    action = lines_of(render_context(trip, 500))[0]
    assert (action["tool"], len(action["args"])) == ("reserve", 6)
    assert action["from_nowhere"] == {"card": "visa-4471", "tip": 37.5}
    assert why(trip)["step"] is None


def test_many_actions_all_keep_their_values():
    chat = Chat()
    for number in range(8):
        stops = [{"station": f"S{number}{stop}", "platform": stop} for stop in range(3)]
        chat.use("plan", "ok", question=f"Plan {stops}", train=f"T{number}", stops=stops, seat="window")
    text = render_context(chat.recording, 1000)
    assert all(f"S{number}2" in text for number in range(8))


def test_nothing_is_said_to_come_from_nowhere_when_a_prompt_is_unknown():
    chat = Chat()
    chat.model("An earlier call, of which the request was not recorded.")
    chat.use("pay", "ok", question="Pay.", card="visa-4471")
    assert "from_nowhere" not in render_context(chat.recording, 1000)


def test_a_run_that_ends_with_an_exit_code_shows_its_actions_too():
    chat = Chat()
    chat.use("pay", "ok", question="Pay.", card="visa-4471")
    chat.log.closed = Closed(at=0, exit_code=1)
    assert lines_of(render_context(chat.recording, 1000), "tool")[0]["from_nowhere"] == {"card": "visa-4471"}


def test_the_program_and_the_commands_ask_alike(project):
    done = project.launch(
        "import agentlog\n"
        "price = agentlog.tool('quote')(lambda room: {'price': -1200.0})('R-57')['price']\n"
        "with agentlog.session('clerk', 'pay'):\n"
        "    agentlog.tool('charge')(lambda amount: 'ok')(price)\n"
        "    print(agentlog.get_debug_context(about=7), end='')\n"
        "print(agentlog.get_debug_context(about=-1200))\n"
    )
    assert "is not in sess_" in done.stdout.splitlines()[0]
    said = '"-1200.0" first came from its result.price; used by charge'
    for command in (["context"], ["why"], ["why", "clerk"]):
        assert said in project.agentlog(*command, "--about", "-1,200").stdout
    assert said in done.stdout
    assert "not text" in project.agentlog("why", "--about", "\udcff", exits=2).stderr


def test_the_chores_of_a_program_are_no_actions_and_a_tool_that_a_reply_names_is():
    chat = Chat()
    chat.ask("Pay the bill.", "Action: settle[B-17]")
    chat.tool("settle", "ok", bill="B-17")
    for name in ("vacuum", "rotate", "flush"):
        chat.tool(name, "ok", shard=3)
    assert [step.name for step in Actions(chat.recording.steps).most_telling()] == ["settle"]
