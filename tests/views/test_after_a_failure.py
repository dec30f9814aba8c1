"""A failure that is gone excuses only the later changes that it can account for."""

import json
import time

import pytest

from tests.model_server import Fail, ModelServer, Verbatim

pytestmark = pytest.mark.slow

TOOLS = """
import agentlog, contextlib, json, logging, openai, sqlite3

def ask(text, model="m"):
    return openai.OpenAI(max_retries=0).chat.completions.create(
        model=model, messages=[{"role": "user", "content": text}]
    )

@agentlog.tool
def pay(supplier, amount):
    return "ok"

@agentlog.tool
def get_field():
    return {"logo": "oak.png", "fee": 35}[FIELD]

def caught(call, *args):
    with contextlib.suppress(Exception):
        return call(*args)
"""


def validated(project, before, after, turns=((), ()), exits=0):
    for source, script, code in zip((before, after), turns, (exits, 0), strict=True):
        with ModelServer(*script, default="Fine.") as model:
            project.launch(TOOLS + source, exits=code, **model.environment)
    return json.loads(project.run("agentlog", "validate", "latest~1", "latest", "--json").stdout)


BATCH = """
FIELD = "fee"
get_field()
for name, due in [("a", "7"), ("b", 10), ("c", 30)]:
    try:
        pay(name, {})
    except TypeError:
        logging.exception("skipped")
"""
GET = "FIELD = '{}'\ncaught(get_field)\n"
RETRY = "caught(ask, 'Hi') or ask('Hi')\n"
# The program before and after, and the decision.
CHANGES = {
    "a figure from the mended call": (
        GET.format("Fee") + "pay('a', 120)",
        GET.format("fee") + "pay('a', 155)",
        "SAFE",
    ),
    "another unit": (
        GET.format("Logo") + "pay('a', 120)",
        GET.format("logo") + "pay('a', 12000)",
        "CAUTION",
    ),
    "another model": (GET.format("Logo") + "ask('Hi')", GET.format("logo") + "ask('Hi', 'mini')", "CAUTION"),
    "the skipped item": (BATCH.format("due + 1"), BATCH.format("int(due) + 1"), "SAFE"),
    "the other items too": (BATCH.format("due + 1"), BATCH.format("int(due) + 10"), "CAUTION"),
}


@pytest.mark.parametrize(("before", "after", "decision"), CHANGES.values(), ids=CHANGES)
def test_a_later_call_may_change_only_as_the_fix_could_change_it(project, before, after, decision):
    found = validated(project, before, after)
    assert (found["decision"], len(found["failures"]["fixed"])) == (decision, 1), found


def test_an_action_that_changed_with_the_fix_is_listed(project):
    found = validated(project, *CHANGES["a figure from the mended call"][:2])
    assert found["unchecked"] == ['pay (step 2), with {"supplier":"a","amount":155}; args.amount: 120 → 155']


@pytest.mark.parametrize(("amount", "decision"), [(120, "SAFE"), (12000, "CAUTION")])
def test_an_outage_that_the_baseline_got_over_excuses_nothing(project, amount, decision):
    found = validated(project, RETRY + "pay('a', 120)", RETRY + f"pay('a', {amount})", ([Fail(429)], []))
    assert found["decision"] == decision, found


@pytest.mark.parametrize(
    ("prompt", "decision"),
    [
        ("Rate order 7. Only JSON.", "SAFE"),
        ("Rate order 8. Only JSON.", "REVIEW"),
        ("Rate order 7. It was late.", "REVIEW"),
    ],
)
def test_a_prompt_that_was_only_added_to_is_the_same_input(project, prompt, decision):
    sources = (f"json.loads(ask({text!r}).choices[0].message.content)" for text in ("Rate order 7.", prompt))
    assert validated(project, *sources, (["Sure: {}"], ["{}"]), exits=1)["decision"] == decision


def test_other_input_is_seen_however_late_it_comes(project):
    batch = "for n in range(60):\n    ask(f'Rate order {{n + {}}}.', model={!r})\n{{}}[{}]"
    before, after = batch.format(0, "a", 1), batch.format("(n > 55)", "b", 1).removesuffix("{}[1]")
    assert validated(project, before, after, exits=1)["decision"] == "REVIEW"


@pytest.mark.parametrize(("text", "decision"), [("Hi", "SAFE"), ("Go", "REVIEW")])
def test_a_returned_reply_is_compared_without_its_id_and_time(project, text, decision):
    def reply(number, content):
        choices = [
            {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
        ]
        body = {"id": f"chatcmpl-{number}", "created": int(time.time()) + number, "choices": choices}
        return [Verbatim(json.dumps(body))]

    source = "agentlog.trace(ask)('Greet me.')"
    assert validated(project, source, source, (reply(1, "Hi"), reply(2, text)))["decision"] == decision


@pytest.mark.parametrize(
    ("link", "decision"), [("openai.OpenAI()", "SAFE"), ("sqlite3.connect(':memory:')", "CAUTION")]
)
def test_only_a_client_whose_calls_are_on_record_may_be_passed_along(project, link, decision):
    source = f"agentlog.tool('count')(lambda link: 2)({link})"
    assert validated(project, source, source)["decision"] == decision
