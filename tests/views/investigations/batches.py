"""Runs that use their replies after the last call, and bugs of the program beside sound replies."""

import json

import tenacity
from harness import OPENAI, Chat, reply_to, run_all

import agentlog

CASES = []


def scores(third):
    replies = [third if number == 3 else f'{{"score": {number}}}' for number in range(1, 9)]
    return [complete(reply, f"Score review {at} as JSON.").content for at, reply in enumerate(replies)]


def complete(reply, question):
    turn = {"x-turn": json.dumps({"text": reply} if type(reply) is str else reply)}
    messages = [{"role": "user", "content": question}]
    return OPENAI.chat.completions.create(model="m", messages=messages, extra_headers=turn).choices[0].message


@CASES.append
def other_key(_):
    rows = [json.loads(reply) for reply in scores('{"rating": 4}')]
    sum(row["score"] for row in rows)


@CASES.append
def null_score(_):
    rows = [json.loads(reply) for reply in scores('{"score": null}')]
    rows.sort(key=lambda row: row["score"])


@CASES.append
def empty_reply(_):
    for reply in scores(""):
        json.loads(reply)


@CASES.append
def refusal(_):
    for reply in scores({"refusal": "I cannot help with that."}):
        json.loads(reply)


@CASES.append
def odd_reply_and_another_key(_):
    rows = [json.loads(reply) for reply in scores('{"score": 3, "note": "late"}')]
    sum(row["stars"] for row in rows)


@CASES.append
def null_of_a_reply_and_none_of_a_tool(_):
    @agentlog.tool("load_template")
    def load_template(name):
        return {}.get(name)

    scores('{"score": null}')
    template = load_template("summary.txt")
    template.upper()


@CASES.append
def null_that_was_asked_for(_):
    said = [f'{{"score": {score}}}' for score in (1, 2, "null", 4, 5, 6)]
    rows = [
        json.loads(complete(one, f"Score review {at}, or give null.").content) for at, one in enumerate(said)
    ]
    rows.sort(key=lambda row: row["score"])


@CASES.append
def records_that_are_sorted(_):
    rows = [json.loads(reply) for reply in scores('{"score": 3}')]
    sorted(rows)


@CASES.append
def reply_object_used_as_a_record(_):
    message = complete("Hello, Ana.", "Greet Ana.")
    turn = {"x-turn": json.dumps({"text": message.content})}
    response = OPENAI.chat.completions.create(model="m", messages=[message], extra_headers=turn)
    response["choices"]


@CASES.append
def method_that_no_text_has(_):
    @tenacity.retry(stop=tenacity.stop_after_attempt(2))
    def shout():
        category = reply_to("Which category?", "travel costs")
        return category.uppercase()

    shout()


@CASES.append
def nan_in_a_record(_):
    invoice = agentlog.tool("invoice")(lambda number: {"amount": float("nan" if number == 7 else number)})
    for number in range(1, 9):
        record = invoice(number)
        round(record["amount"])


@CASES.append
def nan_in_a_prompt(_):
    mean = agentlog.tool("mean_price")(lambda: float("nan"))
    said = reply_to(f"State this price in words: {mean()}", "The price is not available.")
    assert "12.5" in said


@CASES.append
def overflow_by_the_program(_):
    passage = agentlog.tool("retrieve")(lambda: "The refund window is 30 days.")()
    complete({"status": 400, "message": "This model's maximum context length is 8 tokens."}, passage * 500)


run_all(CASES, [Chat])
