"""Ordinary work with many calls, whose harmless oddities stand beside the one thing that goes wrong."""

import contextlib
import json
import operator
import sqlite3

import pydantic
from harness import Chat, adding_to, ask, complete, converse, reply_to, run_all

import agentlog

CASES = []
add = adding_to(CASES)


def said(text, prompt):
    return complete({"text": text}, prompt).choices[0].message.content


@agentlog.tool
def get_item(n):
    return {"sku": f"S{n}", "qty": None if n == 16 else 12 + n, "note": None if n == 2 else "boxed"}


@CASES.append
def null_in_the_field_that_is_read(_):
    items = [get_item(n) for n in range(20)]
    print(sum(item["qty"] for item in items))


@CASES.append
def null_that_get_reads(_):
    items = [get_item(n) for n in range(9, 19)]
    print([item["sku"] for item in sorted(items, key=lambda item: item.get("qty"))])


@CASES.append
def null_that_itemgetter_reads(_):
    items = [get_item(n) for n in range(9, 19)]
    print([item["sku"] for item in sorted(items, key=operator.itemgetter("qty"))])


class Stock(pydantic.BaseModel, validate_assignment=True):
    count: pydantic.NonNegativeInt = 3


@agentlog.tool
def get_change():
    return -1234


@CASES.append
def sum_that_cannot_be_stored(_):
    stock, change = Stock(), get_change()
    stock.count += change


@CASES.append
def text_in_the_field_that_is_read(_):
    rows = []
    for n in range(14):
        invoice = {
            "number": 1000 + n,
            "total": "n/a" if n == 11 else 100.5 + n,
            "due": None if n == 3 else "May",
        }
        rows.append(json.loads(said(json.dumps(invoice), f"Give JSON, with null if absent. Invoice {n}")))
    print(sum(row["total"] for row in rows))


@agentlog.tool
def get_order(n):
    return {"id": f"O{n}", "amount": 2400.0 if n == 5 else 20.5 + n}


@CASES.append
def count_beside_a_large_amount(_):
    orders = [get_order(n) for n in range(12)]
    assert len(orders) == 13


@agentlog.tool
def find_firm(n):
    return None if n == 4 else {"name": f"Firm {n}"}


@CASES.append
def none_from_a_sort(_):
    firms = [firm for n in range(12) if (firm := find_firm(n))]
    ranked = firms.sort(key=str)
    print(ranked[0])


def polls(states, then):
    tool = agentlog.tool("lookup")(lambda customer: {"status": states.pop(0)})
    answer = converse(Chat(), *[ask()] * len(states), {"text": "It is ready."}, tool=tool)
    then(answer)


def with_a_slip(answer):
    report = {"summary": answer}
    print(report["title"])


add("finished_poll_then_a_slip", polls, ["running"] * 5 + ["done"], with_a_slip)


def polls_until_stopped(states):
    tool = agentlog.tool("lookup")(lambda customer: {"status": states.pop(0)})
    converse(Chat(), *[ask()] * len(states), tool=tool)


add("stopped_once_done", polls_until_stopped, ["25%", "50%", "75%", "done"])
add("stopped_once_complete", polls_until_stopped, ["IN_PROGRESS"] * 4 + ["CREATE_COMPLETE"])
add("stopped_while_ids_change", polls_until_stopped, [f"ok, trace a{n}f-77" for n in range(6)])
add("stopped_at_a_hundred", polls_until_stopped, [20, 40, 60, 80, 100])


@CASES.append
def no_json_in_any_try(_):
    for _ in range(3):
        reply = complete({"text": "No title."}, "Give JSON.", response_format={"type": "json_object"})
        with contextlib.suppress(ValueError):
            return json.loads(reply.choices[0].message.content)
    del reply
    raise RuntimeError("no JSON for this document")


def moderates(veto):
    @agentlog.tool
    def moderate(text):
        raise veto("it breaks the policy")

    with contextlib.suppress(veto):
        moderate("Buy now")


add("veto_that_was_caught", moderates, type("Blocked", (Exception,), {}))
add("error_that_was_caught", moderates, RuntimeError)


def summarises(texts, *then):
    for prompt in (*(f"Sum up this ticket: {text}" for text in texts), *then):
        reply_to(prompt, "Done.")


add("braces_in_one_ticket", summarises, [*(f"Ticket {n}" for n in range(6)), "I got Dear {customer_name}"])
add("braces_in_each_ticket", summarises, [f"{n} {{ticket_text}}" for n in range(7)])
add("braces_in_another_template", summarises, [f"Ticket {n}" for n in range(6)], "Reply to {customer_name}")
add("silence_in_place_of_code", reply_to, "Write it. It should return an empty string for None.", "")
add("silence_that_was_forbidden", reply_to, "Never reply with nothing.", "")
add("silence_in_place_of_a_list", reply_to, "Reply with an empty array if there is none.", "")
add("silence_that_was_asked_for", reply_to, "Reply with nothing if the mail is empty.", "")
add("silence_in_place_of_a_label", reply_to, "Reply with nothing but the label.", "")


@CASES.append
def none_that_was_appended(_):
    firms = []
    for n in range(12):
        firms.append(find_firm(n))
    fifth = firms[4]
    print(fifth["name"])


@CASES.append
def record_that_was_printed(_):
    text = (lambda call: str(call(3)))(globals()["get_order"])
    get_item(1)
    json.loads(text)


@CASES.append
def label_beside_a_duplicate_key(_):
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.executescript("create table t (ref unique, label); insert into t values ('T-1', 'old')")
        label = reply_to("Give one word for this ticket.", "billing")
        db.execute("insert into t values (?, ?)", ("T-1", label))


@CASES.append
def time_that_is_sent_with_a_space(_):
    tool = agentlog.tool("lookup")(lambda customer: {"due": "2031-01-02T03:04:00"})
    converse(Chat(), ask(), {"text": "Soon."}, tool=tool, write=lambda one: json.dumps(one).replace("T", " "))


@CASES.append
def same_question_in_each_task(_):
    for user in range(5):
        with agentlog.session("chat", task=f"user {user}"):
            reply_to("When do you open?", "At nine.")


run_all(CASES, [Chat])
