"""The model and the tool did their part, and the code between them did not. Each has a look-alike."""

import contextlib
import json
import re
import sqlite3

import openai
import pydantic
from harness import ANTHROPIC, OPENAI, Chat, adding_to, ask, complete, converse, reply_to, run_all

import agentlog

CASES = []
INVOICE = '{"vendor": "Globex", "total": 88.2}'
add = adding_to(CASES)


def text_of(reply):
    return reply.choices[0].message.content


class Invoice(pydantic.BaseModel):
    total: float

    @pydantic.field_validator("total", mode="before")
    @classmethod
    def clean(cls, total):
        return total.replace(",", "")


@CASES.append
def validator_that_crashes(_):
    asked, turn = [{"role": "user", "content": "Read it."}], {"x-turn": json.dumps({"text": INVOICE})}
    OPENAI.chat.completions.parse(model="m", messages=asked, response_format=Invoice, extra_headers=turn)


def totals(prompt):
    invoice = json.loads(reply_to(prompt, '{"vendor": "Globex", "total": null}'))
    print(invoice["total"] + 1)


add("null_for_an_empty_prompt", totals, "Give JSON for this invoice:\n\n")
add("template_with_a_dollar", totals, "Give JSON for this invoice:\n$invoice_text")


def reacts(pattern, cities):
    weather = agentlog.tool("get_weather")(lambda city: cities[city]["sky"])
    said = reply_to("Is it wet in Paris?", "Action: get_weather\nAction Input: Paris")
    weather(re.search(pattern, said)[1])


add("action_cut_by_a_pattern", reacts, r"Input: (.*?)", {"Paris": {"sky": "rain"}})
add("action_of_a_broken_tool", reacts, r"Input: (.*)", {"Paris": {}})


def goes_on_without_the_prompt(then):
    history = [{"role": "user", "content": "When do you open?"}]
    system = {"role": "system", "content": "You are the bakery's assistant."}
    said = text_of(complete({"text": "At nine."}, messages=[system, *history]))
    history += [{"role": "assistant", "content": said}, {"role": "user", "content": then}]
    complete({"text": "We open at nine."}, messages=history)


add("summary_without_the_prompt", goes_on_without_the_prompt, "Summarise the conversation so far.")
add("next_turn_without_the_prompt", goes_on_without_the_prompt, "And on Sundays?")


def reviews(is_the_models):
    draft = "Dear {name}, your parcel has left."
    reply_to("Write a shipping notice.", draft if is_the_models else "It has left.")
    reply_to(draft, "Approved.")


add("placeholder_in_a_draft", reviews, True)
add("placeholder_in_a_constant", reviews, False)


def parses(turn):
    said = text_of(complete(turn, "End with JSON."))
    json.loads(said)


add("words_before_a_tool_call", parses, {"text": "Let me check."} | ask())
add("words_as_the_answer", parses, {"text": "Let me check."})


def counts(prompt):
    said = reply_to(prompt, "There are 4 units.")
    int(said)


add("sentence_that_was_asked_for", counts, "Tell me the stock in a friendly sentence.")
add("sentence_in_place_of_a_number", counts, "Give the stock as a number.")


@CASES.append
def key_that_the_program_removed(_):
    invoice = json.loads(reply_to("Give JSON with vendor and total.", INVOICE))
    invoice.pop("total")
    print(invoice["total"])


@CASES.append
def format_that_a_retry_dropped(_):
    system = {"role": "system", "content": "Give JSON."}
    for text, settings in ((INVOICE, {"response_format": {"type": "json_object"}}), ("It is 88.", {})):
        messages = [system, {"role": "user", "content": f"Invoice {len(text)}"}]
        said = text_of(complete({"text": text}, messages=messages, **settings))
        json.loads(said)


def falls_back(results):
    """Chat completions send each result as a message, and Messages all of a turn's as one."""
    question, calls = {"role": "user", "content": "Price them."}, {"c1": "3.0", "c2": "4.5"}
    asked = [{"id": id, "type": "function", "function": {"name": "price", "arguments": "{}"}} for id in calls]
    history = [
        question,
        {"role": "assistant", "tool_calls": asked},
        *map(Chat().result, calls, calls.values()),
    ]
    with contextlib.suppress(openai.APIError):
        complete({"status": 503}, messages=history)
    uses = [{"type": "tool_use", "id": id, "name": "price", "input": {}} for id in calls]
    given = [
        {"type": "tool_result", "tool_use_id": id, "content": text}
        for id, text in zip(calls, results, strict=True)
    ]
    history = [question, {"role": "assistant", "content": uses}, {"role": "user", "content": given}]
    turn = {"x-turn": json.dumps({"text": "7.5"})}
    ANTHROPIC.messages.create(model="other", max_tokens=9, messages=history, extra_headers=turn)


add("fallback_to_another_format", falls_back, ["3.0", "4.5"])
add("other_results_in_another_format", falls_back, ["8.0", "4.5"])


def reads(result, write):
    converse(
        Chat(), ask(), {"text": "Done."}, tool=agentlog.tool("lookup")(lambda customer: result), write=write
    )


def numbered(text):
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(text.splitlines(), 1))


LETTER = "Hello Ann,\nyour order has left the depot.\nIt comes on Friday.\nBye"
PAGE = "<html><style>p{color:red}</style><h1>Oslo</h1><p>It lies on a fjord &amp; has trams.</p></html>"
add("sent_with_line_numbers", reads, LETTER, numbered)
add("sent_without_a_line", reads, LETTER, lambda text: numbered(text.replace("It comes on Friday.\n", "")))
add("sent_with_a_word_more", reads, "Refund status:\napproved", lambda text: text.replace("\n", "\nnot "))
add("sent_as_a_handle", reads, sqlite3.connect(":memory:"), str)
add("cut_after_its_own_note", reads, f"Saved to a.txt. {LETTER}", lambda text: text[:30])
add("sent_without_markup", reads, PAGE, lambda _: "Oslo. It lies on a fjord & has trams.")
add("sent_as_a_date", reads, {"created": 1767225600}, lambda _: '{"created": "2026-01-01"}')
add("sent_as_another_date", reads, {"created": 1767225600}, lambda _: '{"created": "1970-01-21"}')
add("cut_and_said_so", reads, LETTER, lambda text: f"{text[:30]} [truncated]")
add("cut_in_silence", reads, LETTER, lambda text: text[:30])


@CASES.append
def cut_and_continued(_):
    asked = [{"role": "user", "content": "Write a story."}, {"role": "assistant", "content": "Story:"}]
    for turn in ({"text": " Once there was a heron that", "cut": True}, {"text": " flew."}):
        headers = {"x-turn": json.dumps(turn)}
        reply = ANTHROPIC.messages.create(model="m", max_tokens=9, messages=asked, extra_headers=headers)
        asked[1]["content"] += reply.content[0].text


def queries(first):
    db = sqlite3.connect(":memory:")
    turn = {"x-turn": json.dumps({"calls": [[first, {"customer": "A"}], ["lookup", {"customer": "A"}]]})}
    OPENAI.chat.completions.create(
        model="m", messages=[{"role": "user", "content": "Tidy up."}], extra_headers=turn
    )
    agentlog.tool(first)(lambda customer: "")("A")
    agentlog.tool("lookup")(lambda customer: db.execute("select * from orders"))("A")


add("table_gone_after_an_action", queries, "run_migration")
add("table_gone_after_a_lookup", queries, "get_name")


@CASES.append
def request_too_large_for_the_rate(_):
    complete({"status": 429, "message": "Request too large: Limit 10000, Requested 16010."})


run_all(CASES, [Chat])
