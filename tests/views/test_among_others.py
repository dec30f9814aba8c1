"""What other conversations, calls and tasks did decides whether a step is to blame."""

import json

import pytest

from agentlog.views.why import why
from tests.model_server import Fail, Say, call

pytestmark = pytest.mark.slow

START = """
import asyncio, contextlib, json, openai, time
from agentlog import tool

def chat(messages):
    client = openai.OpenAI(max_retries=0)
    return client.chat.completions.create(model="m", messages=messages).choices[0].message

def ask(text):
    return chat([{"role": "user", "content": text}]).content

def agent(question, function):
    messages = [{"role": "user", "content": question}]
    while (reply := chat(messages)).tool_calls:
        asked = reply.tool_calls[0]
        try:
            result = json.dumps(function(**json.loads(asked.function.arguments)))
        except ConnectionError as error:
            result = f"Error: {error}"
        messages += [reply, {"role": "tool", "tool_call_id": asked.id, "content": result}]
    return reply.content

@tool
def get_price(sku):
    if sku == "B-2":
        raise ConnectionError("pricing is down")
    return 19.9

def tries(error, between, *calls):
    @tool("send")
    def send(**given):
        if given == calls[0]:
            raise error
        return "sent"
    for given in calls:
        with contextlib.suppress(Exception):
            send(**given)
        if between:
            tool(between)(str)()
"""
DOWN = [call("get_price", sku="B-2"), "Sorry, I could not get the price."]
UP = [call("get_price", sku="A-1"), '{"price": 19.9}']


def verdict(project, model, source, turns=(), exits=1):
    model.script(*turns)
    project.launch(START + source, exits=exits, **model.environment)
    return why(project.recording)


def test_another_conversations_call_does_not_make_up_for_a_failed_one(project, model):
    source = "for said in [agent(f'Price {n} as JSON', get_price) for n in (1, 2, 3)]: json.loads(said)"
    found = verdict(project, model, source, [*UP, *DOWN, *UP])
    assert (found["fault"], found["name"]) == ("tool", "get_price")


def test_a_later_turn_of_the_same_conversation_does(project, model):
    assert verdict(project, model, "agent('Any price', get_price)", [DOWN[0], *UP], 0)["symptom"] is None


OLD, NEW = ({"to": "a", "headers": age} for age in ("old", "new"))
VERSIONS = [{"doc": "a", "version": 4}, {"doc": "a", "version": 5}]


@pytest.mark.parametrize(
    ("error", "between", "calls", "is_over"),
    [
        ("401 expired", "refresh", [OLD, NEW], True),
        ("401 expired", "", [OLD, NEW], False),
        ("401 expired", "refresh", [OLD, NEW | {"to": "b"}], False),
        ("409 conflict", "read_doc", VERSIONS, True),
        ("409 conflict", "", VERSIONS, False),
        ("no such", "read_doc", VERSIONS, False),
        ("too large", "", [{"rows": [1, 2, 3]}, {"rows": [1]}, {"rows": [2, 3]}], True),
        ("too large", "", [{"rows": [1, 2, 3]}, {"rows": [1]}, {"rows": [3]}], False),
    ],
)
def test_a_call_by_other_means_or_in_parts_resolves_a_failure(project, model, error, between, calls, is_over):
    found = verdict(project, model, f"tries(OSError({error!r}), {between!r}, *{calls})", exits=0)
    assert (found["symptom"] is None) == is_over


@pytest.mark.parametrize(("name", "is_a_retry"), [("notion_token", True), ("device_token", False)])
def test_only_a_credential_may_differ_unseen_in_a_retry(project, model, name, is_a_retry):
    calls = [{name: secret, "text": "hi"} for secret in ("dA81f3c9E77b2xQ", "zK19d0e4A11c7mW")]
    verdict(project, model, f"tries(ConnectionError(), None, *{calls})", exits=0)
    assert ('"retried":"ok"' in project.context) == is_a_retry


ORDER = "order = tool('get_order')(lambda: {'id': 'ORD-101', 'customer_id': 'CUS-207'})()\n"
CUSTOMER = "@tool\ndef get_customer(customer_id): pass\ncustomer = get_customer({})\ncustomer['email']"
LABELS = ['{"label": "pos"}', '{"label": "neg"}', '{"label": "pos"}']
LABELLED = "for text in ['As JSON: a', 'As JSON: b', 'As JSON: c', {!r}]: json.loads(ask(text))"
CRASHES = {
    "the right field": (ORDER + CUSTOMER.format("order['customer_id']"), [], "tool"),
    "the wrong field": (ORDER + CUSTOMER.format("order['id']"), [], "undetermined"),
    "a field named for its id": (
        "order = tool('get_order')(lambda: {'id': 'ORD-101', 'customer': 'CUS-207'})()\n"
        + CUSTOMER.format("order['customer']"),
        [],
        "tool",
    ),
    "a header": (CUSTOMER.format("'customer_id'"), [], "undetermined"),
    "a page too many": (
        "rows = tool('list_rows')(lambda page: [page, 7, 8] * (page < 5))\nfor n in range(6): rows(n)[-1]",
        [],
        "undetermined",
    ),
    "prose for JSON": (LABELLED.format("As JSON: d"), [*LABELS, "It is good."], "model"),
    "prose for prose": (LABELLED.format("Sum up."), [*LABELS, "It is good."], "undetermined"),
    "a handler's own mistake": (
        "try: ask('Hi')\nexcept openai.RateLimitError as error: time.sleep(error.retry_after)",
        [Fail(429, "slow down, please")],
        "undetermined",
    ),
}


@pytest.mark.parametrize("name", CRASHES)
def test_no_party_is_named_for_the_programs_own_slip(project, model, name):
    source, turns, fault = CRASHES[name]
    assert verdict(project, model, source, turns)["fault"] == fault


@pytest.mark.parametrize(("name", "is_a_loop"), [("iban", False), ("api_key", True)])
def test_requests_whose_subject_is_redacted_are_no_loop(project, model, name, is_a_loop):
    turns = [call("check", **{name: f"DE8937040044053201300{n}"}) for n in range(5)]
    found = verdict(project, model, "agent('Check them', lambda **_: True)", [*turns, Say("Done.")], 0)
    assert ("same tool call" in json.dumps(found)) == is_a_loop


@pytest.mark.parametrize(("told", "is_over"), [("Error: pricing is down", True), ("Another.", False)])
def test_a_new_request_that_tells_of_the_error_carries_on_the_conversation(project, model, told, is_over):
    source = f"""
with contextlib.suppress(ConnectionError):
    get_price(**json.loads(chat([dict(role="user", content="Any price")]).tool_calls[0].function.arguments))
agent({told!r}, get_price)
"""
    assert (verdict(project, model, source, [DOWN[0], *UP], 0)["symptom"] is None) == is_over


@pytest.mark.parametrize(("maker", "is_over"), [("create_user", True), ("create_ticket", False)])
def test_only_making_what_was_missing_resolves_a_failed_lookup(project, model, maker, is_over):
    source = f"""
try: tool("get_user")(lambda email: {{}}[email])("ann@example.com")
except KeyError: tool({maker!r})(lambda email: None)("ann@example.com")
"""
    assert (verdict(project, model, source, exits=0)["symptom"] is None) == is_over


HANGS = """
import agentlog, asyncio, time

@agentlog.tool("get_user")
async def fetch():
    {}

async def other():
    {}

async def main():
    await asyncio.gather(fetch(), other())

asyncio.run(main())
"""


@pytest.mark.parametrize(
    ("own", "other", "fault"),
    [
        ("await asyncio.sleep(0.01)", "time.sleep(99)", "undetermined"),
        ("await asyncio.sleep(99)", "pass", "tool"),
        ("time.sleep(99)", "pass", "tool"),
    ],
)
def test_a_tool_is_not_blamed_for_an_event_loop_that_other_code_blocks(project, own, other, fault):
    (project.folder / "app.py").write_text(HANGS.format(own, other))
    project.run("agentlog", "run", "--timeout", "5", "--", "python", "app.py")
    assert (why(project.recording)["fault"], why(project.recording)["name"]) == (fault, "get_user")
