"""Evidence that no variable of the failing line holds."""

import json

import pytest

from agentlog.journal.records import Frame
from agentlog.views.why import why
from tests.model_server import Say, Verbatim, call
from tests.views.recordings import Script, captured, error, lines_of
from tests.views.test_application_shapes import crash

BAG = """
    class Bag:
        def __init__(self, **fields):
            self._store = fields

        def __getattr__(self, name):
            return self._store[name]
"""


def test_a_field_that_is_read_through_getattr_is_shown_and_traced(project):
    program = """
    tickets = [Bag(queue=ask(f"Ticket {n}?").choices[0].message.content) for n in range(4)]
    for ticket in tickets:
        {"billing": 1, "shipping": 2}[ticket.queue]
    """
    line = crash(project, BAG + program, "billing", "Technical Support", "shipping", "billing")
    assert line["locals"]["ticket._store['queue']"] == {"t": "str", "v": "Technical Support"}
    assert [origin["step"] for origin in line["origin"]] == [2]


def test_a_secret_that_is_read_through_getattr_stays_hidden(project):
    program = """
    login = Bag(password="".join(["plum-otter-", str(9000 + 184)]), user="ada")
    int(login.user) + len(login.password)
    """
    assert crash(project, BAG + program)["locals"]["login._store['user']"]["v"] == "ada"
    assert "plum-otter-9184" not in project.agentlog("context").stdout


def test_the_null_among_objects_that_cannot_be_stored_is_shown(project):
    program = """
        class Invoice:
            def __init__(self, n):
                self.number, self.due, self._raw = n, None if n == 3 else 10 + n, object()

        invoices = [Invoice(n) for n in range(5)]
        sorted(invoices, key=lambda each: each.due)
    """
    assert crash(project, program)["locals"]["invoices[3]"] == {
        "t": "Invoice",
        "v": {"number": 3, "due": None},
    }


def test_the_one_number_among_texts_is_not_what_a_sum_failed_on(project):
    program = """
        rows = [{"total": n if n == 4 else str(n)} for n in range(12)]
        sum(row["total"] for row in rows)
    """
    assert "rows[4]" not in crash(project, program)["locals"]


def test_an_attribute_error_shows_the_value_and_its_holder_but_not_the_whole_reply(project):
    line = crash(project, 'reply = ask("Hi")\nreply.choices[0].message.content.strip()', Say(refusal="No."))
    assert [*line["locals"]] == ["reply.choices[0].message.content", "reply.choices[0].message"]


def test_a_librarys_bare_assertion_shows_what_it_checked():
    script, failure = Script(), error("AssertionError", "")
    check = Frame(file="teams/swarm.py", line=9, function="select", code="assert speaker in names", own=False)
    check.values = captured({"speaker": "refunds", "names": ["front", "refund_agent"]})
    failure.frames.insert(0, check)
    script.fail(failure)
    assert lines_of(script.context(500))[0]["raised_locals"]["names"]["v"] == ["front", "refund_agent"]


def test_a_restated_exception_is_the_cause_of_its_text():
    script, logged = Script(), error("AssertionError", "", values={"speaker": "refunds"})
    restated = error(
        "RuntimeError", "AssertionError: \nTraceback:\nTraceback (most recent call):\nAssertionError"
    )
    for one in (logged, restated):
        one.frames[0].own = False
    script.fail(logged, how="logged")
    script.fail(restated)
    (line,) = lines_of(script.context(), "error")
    assert (line["err_msg"], line["cause"]["locals"]["speaker"]["v"]) == ("AssertionError", "refunds")


def test_a_reply_that_reasoning_used_up_says_so(project):
    choice = {"index": 0, "finish_reason": "length", "message": {"role": "assistant", "content": None}}
    usage = {
        "prompt_tokens": 9,
        "completion_tokens": 200,
        "completion_tokens_details": {"reasoning_tokens": 199},
    }
    turn = Verbatim(json.dumps({"id": "c", "model": "m", "choices": [choice], "usage": usage}))
    crash(project, 'ask("Hi", max_completion_tokens=200).choices[0].message.content.strip()', turn)
    assert project.lines("llm")[0]["tokens_reasoning"] == 199
    assert why(project.recording)["reason"].endswith("the request allowed 200, and reasoning took 199")


@pytest.mark.parametrize(("then", "is_shown"), [("", True), ("agentlog.tool(len)('ab')", False)])
def test_a_warning_between_the_last_call_and_a_crash_is_evidence(project, then, is_shown):
    program = f"""
        import logging
        for n in range(60):
            ask(f"Order {{n}}?")
        logging.getLogger("converter").warning("kept the raw output")
        {then}
        None.lines
    """
    crash(project, program)
    assert ("kept the raw output" in str(why(project.recording)["evidence"])) == is_shown
    assert "kept the raw output" in project.agentlog("context", "--max-tokens", "400").stdout or not is_shown


def test_with_nothing_traced_the_last_call_is_the_first_lead(project):
    program = """
        state = {}
        for n in range(6):
            ask(f"Sum up note {n}.")
        if ask("Approved or rejected?").choices[0].message.content == "approved":
            state["report"] = "ready"
        globals()["state"]["report"]
    """
    crash(project, program, *(f"Note {n} is about the late parcel." for n in range(6)), "Approved.")
    assert why(project.recording)["leads"][0]["step"] == 7


ACCOUNT = """
    class Account:
        def __init__(self, balance, rate):
            self._balance, self._rate, self._owner = balance, rate, "the allotment society of the east bank"

        @property
        def balance(self):
            return self._balance and self._balance * self._rate
"""


def test_a_private_field_is_not_taken_for_what_a_property_computes_from_it(project):
    line = crash(project, ACCOUNT + "\n    account = Account(125017, 0.0)\n    100 / account.balance")
    assert [*line["locals"]] == ["account"]


def test_the_holder_of_a_private_field_is_shown_beside_it(project):
    line = crash(project, ACCOUNT + "\n    account = Account(None, 1.5)\n    100 / account.balance")
    assert line["locals"]["account._balance"] == {"t": "NoneType"}
    assert line["locals"]["account"]["v"]["_rate"] == 1.5


def test_a_nested_field_of_the_same_name_does_not_make_a_record_odd(project):
    program = """
        rows = [dict(qty=None if n == 3 else n, meta=dict(qty=None if n == 1 else n)) for n in range(12)]
        sum(row["qty"] for row in rows)
    """
    assert next(iter(crash(project, program)["locals"])) == "rows[3]"


def test_the_programs_own_record_is_shown_however_deep_the_none_is(project):
    program = """
        from types import SimpleNamespace as Record
        customer = Record(name="Ada", address=Record(city=None, street="Mill Lane 4"))
        order = Record(id="ORD-7731", source="legacy_import", total=120, customer=customer)
        del customer
        order.customer.address.city.upper()
    """
    assert "ORD-7731" in str(crash(project, program)["locals"]["order"])


@pytest.mark.parametrize(
    ("line", "is_traced"),
    [
        ('words("Hi").split(",")', True),
        ('json.loads(words("Hi"))', True),
        ('str(words("Hi")) + {}.get("end")', False),
    ],
)
def test_a_reply_with_no_text_is_the_none_only_if_no_other_call_can_be(project, line, is_traced):
    program = f"""
        def words(question):
            return ask(question).choices[0].message.content

        {line}
    """
    crash(project, program, call("lookup", id=1))
    assert why(project.recording)["reason"].startswith("no value was traced") != is_traced
