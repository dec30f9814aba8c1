import pytest

from agentlog.analysis.investigation import Investigation
from tests.views.recordings import Script, error, lines_of


def links(script, others=(), **values):
    script.fail(error(values=values, others=others))
    trail = Investigation(script.recording).trail
    return [(origin.var, origin.step.number, origin.by) for origin in trail.origins]


@pytest.mark.parametrize(
    ("reply", "value", "by"),
    [
        ("Lyon Part-Dieu", "Lyon Part-Dieu", "equal"),
        ('{"a": {"b": [1.5]}}', 1.5, "equal"),
        ('Here:\n```json\n{"tags": ["x-ray", "yak"]}\n```', ["x-ray", "yak"], "equal"),
        ('{"city": "\\u6771\\u4eac"}', "東京", "equal"),
        ("I would say 1.50, roughly.", 1.5, "text"),
        ("7", 7, "text"),
        ("Negative.\n", "negative", "text"),
        ("Use the file reports/q3.csv for that.", "reports/q3.csv", "text"),
    ],
)
def test_a_value_is_found_in_a_reply(reply, value, by):
    script = Script()
    script.model(reply)
    assert links(script, x=value) == [("x", 1, by)]


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("Version 11.5 or 1.55", 1.5),
        ("There are 3 ways.", 3),
        ("It is negative overall.", "negative"),
        ("1", True),
    ],
)
def test_a_likeness_in_a_reply_is_no_link(reply, value):
    script = Script()
    script.model(reply)
    assert links(script, x=value) == []


@pytest.mark.parametrize("value", [None, 0, 1, "", True, False, [], {}, 7, 100])
def test_a_common_value_is_not_linked_by_equality_alone(value):
    script = Script()
    script.tool("tidy_up", value)
    assert links(script, x=value) == []


def test_a_getter_given_the_id_in_hand_explains_a_none_but_a_procedure_does_not():
    script = Script()
    script.tool("lookup", None, id="C-1002 ")
    assert links(script, {"id": "C-1002 "}, customer=None) == [("customer", 1, "arguments")]
    script = Script()
    script.tool("notify_customer", None, id="C-1002 ")
    assert links(script, {"id": "C-1002 "}, customer=None) == []


def test_a_rare_none_from_a_call_about_something_else_is_no_link():
    script = Script()
    for n in range(40):
        script.tool("lookup", None if n == 3 else {"n": n}, id=f"C-{n}")
    assert links(script, {"id": "C-39"}, manager=None) == []


def test_of_two_calls_that_returned_none_the_one_with_the_id_in_hand_is_the_origin():
    script = Script()
    for n in range(40):
        script.tool("lookup", None if n in (3, 30) else {"n": n}, id=f"C-{n}")
    assert links(script, {"id": "C-3"}, customer=None) == [("customer", 4, "rare")]


def test_a_tool_that_hands_a_value_back_is_not_its_origin():
    script = Script()
    script.tool("measure", 41.75)
    script.tool("validate", 41.75, reading=41.75)
    assert links(script, x=41.75) == [("x", 1, "equal")]


def test_two_tools_that_are_equally_likely_give_no_link():
    script = Script()
    script.tool("cached_rate", 1.0825)
    script.tool("live_rate", 1.0825)
    assert links(script, x=1.0825) == []


def test_a_value_that_the_program_had_first_is_its_own():
    script = Script()
    script.tool("audit", None, who="ada@example.com")
    script.tool("list_users", ["bob@example.com", "ada@example.com"])
    assert links(script, x="ada@example.com") == []


def test_one_of_many_close_numbers_is_no_link():
    script = Script()
    for n in range(300):
        script.tool("count", n, shard=f"s{n}")
    assert links(script, x=250) == []


def test_a_step_that_ended_after_the_failure_is_no_origin():
    script = Script()
    script.tool("slow", "late answer").end.ended = 10**6
    assert links(script, x="late answer") == []


def test_two_redacted_values_are_not_known_to_be_equal():
    script = Script()
    script.tool("read_key", "sk-proj-" + "a1B2" * 12)
    assert links(script, x="sk-proj-" + "Z9y8" * 12) == []


def test_an_id_that_the_program_put_into_an_address_is_traced():
    script = Script()
    script.tool("create_job", {"id": "job-4471", "host": "example.com"})
    assert links(script, url="/v2/jobs/job-4471/status") == [("url", 1, "part")]


@pytest.mark.parametrize(
    "member", ['"\\ud800"', "1e999", "[" * 3000 + "]" * 3000, "[" * 400 + "]" * 400, "9" * 5000], ids=range(5)
)
def test_strange_json_beside_a_value_does_not_stop_the_context(member):
    script = Script()
    script.model("Long thought. " * 50 + f'{{"row": {{"id": "INV-2291", "x": {member}}}}}')
    script.fail(error(values={"id": "INV-2291"}))
    assert [line["tag"] for line in lines_of(script.context(500))][:2] == ["error", "llm"]


def test_the_items_of_a_container_that_the_program_built_are_traced():
    script = Script()
    script.tool("geocode", 48.8566)
    assert links(script, point={"lat": 48.8566, "zoom": 3}) == [("point['lat']", 1, "equal")]
