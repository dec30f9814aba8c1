"""Runs whose error speaks of a fault in the last model call, in the words of providers and libraries."""

import contextlib
import json

from harness import SYSTEM, Chat, Messages, ask, converse, run_all

CASES = []
UNPAIRED = {
    "Chat": "An assistant message with 'tool_calls' must be followed by tool messages.",
    "Responses": "No tool output found for function call call_1.",
    "Messages": "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after.",
}
QUESTION = [{"role": "user", "content": "What is owed?"}]


def refusal(api):
    return {"status": 400, "message": UNPAIRED[type(api).__name__]}


def send(api, turn, history=QUESTION):
    return api.send({"x-turn": json.dumps(turn)}, SYSTEM, history)


@CASES.append
def result_left_out(api):
    converse(api, ask(), refusal(api), write=lambda _: None)


@CASES.append
def result_left_out_after_bad_arguments(api):
    said, _, _ = send(api, ask({"client": "C-1002"}))
    send(api, refusal(api), [*QUESTION, *said, {"role": "user", "content": "Try again."}])


@CASES.append
def call_left_out(api):
    converse(api, ask(), refusal(api), trim=lambda history: history[:1] + history[2:])


@CASES.append
def result_sent_twice(api):
    converse(api, ask(), refusal(api), trim=lambda history: history + history[2:])


@CASES.append
def cut_reply(api):
    send(api, {"text": "The sum is", "cut": True})
    raise RuntimeError("The output is incomplete due to a max_tokens length limit.")


@CASES.append
def cut_reply_and_another_error(api):
    send(api, {"text": "The sum is", "cut": True})
    raise RuntimeError("pickle data was truncated")


@CASES.append
def empty_replies(api):
    for text in ("Hello.", "", ""):
        send(api, {"text": text}, [{"role": "user", "content": text or "What is owed?"}])
    raise RuntimeError("The provider returned no content.")


@CASES.append
def required_argument_left_out(api):
    arguments = json.loads(send(api, ask({"token_limit": 1}))[2][0][1])
    dict(arguments, token_limit=2)["customer"]


def answered_on_the_third_try(api):
    for tries in (1, 2):
        with contextlib.suppress(Exception):
            send(api, {"status": 429}, QUESTION * tries)
    send(api, {"text": "Nothing."}, QUESTION * 3)


def another_document_is_answered(api):
    for document, turn in (("one", {"status": 500}), ("two", {"status": 500}), ("three", {"text": "Fine."})):
        with contextlib.suppress(Exception):
            api.send({"x-turn": json.dumps(turn)}, f"Document {document}", QUESTION)


def braces_in_a_template(api):
    _, text, _ = send(api, {"text": "A shed burnt down on Mill Lane."})
    'Give {"value": "a date"} for: {text}'.format(text=text)  # noqa: F524


def short_piece_of_an_earlier_reply(api):
    def score(verdict):
        mark = verdict.partition("Score: ")[2]
        return int(mark)

    verdicts = [send(api, {"text": f"Polite. Score: {mark}"})[1] for mark in ("4", "5/5", "2")]
    return [score(each) for each in verdicts]


def thinking_dropped(api):
    said, _, calls = send(api, ask() | {"text": "Let me look.", "reasoning": "The ledger will say."})
    said[0]["content"].pop(0)
    message = "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `text`."
    send(api, {"status": 400, "message": message}, [*QUESTION, *said, api.result(calls[0][0], "12")])


run_all(CASES)
run_all([answered_on_the_third_try, another_document_is_answered], [Chat])
run_all([braces_in_a_template, short_piece_of_an_earlier_reply], [Chat])
run_all([thinking_dropped], [Messages])
