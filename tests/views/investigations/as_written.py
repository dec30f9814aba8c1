"""Trouble that comes with status 200, a model's words used as they stand, and models named in settings."""

import json
import pickle
import sqlite3
import types

import openai
from harness import OPENAI, Chat, complete, run_all
from langchain_core.retrievers import BaseRetriever
from langchain_openai import ChatOpenAI

import agentlog

MODEL = "m"
SETTINGS = types.SimpleNamespace(models={"grader": "m"})
ENVELOPE = {"id": "chatcmpl-81f3", "object": "chat.completion", "created": 1, "model": "m"}
ASKED = [{"role": "user", "content": "Which faults has it?"}]


def turn(**reply):
    return {"x-turn": json.dumps(reply)}


def say(text, question="Who is next?"):
    return complete({"text": text}, question).choices[0].message.content


@agentlog.tool
def subject_of(number):
    return "the corn exchange"


@agentlog.tool
def run_query(sql):
    return sqlite3.connect(":memory:").execute(sql).fetchall()


@agentlog.tool
def save_note(number, text):
    sqlite3.connect(":memory:").execute(f"SELECT abs({number}), '{text}'")


@agentlog.tool
def list_chunks(name):
    return {"code": 404, "msg": f"{name} is not in the collection"}


@agentlog.tool
def area_of(town):
    return {"code": 415, "message": "Dial 1 first", "town": town}


@agentlog.tool
def condense(events):
    return list(events)


@agentlog.tool
def cluster(edges):
    return []


def caption(**body):
    subject = subject_of(82)
    model = ChatOpenAI(model="m", default_headers=turn(body=ENVELOPE | body))
    return model.invoke(subject).text


def no_choices(_):
    caption(choices=None)


def only_words(_):
    caption(choices=None, detail="the worker ran out of memory")


def receipt(_):
    complete({"body": {"message": "Message queued"}})


def broken_off_upstream(_):
    error = {"code": 502, "message": "the upstream provider hung up"}
    choice = {"message": {"role": "assistant", "content": "Growers should"}, "finish_reason": "error"}
    advice = (
        complete({"body": ENVELOPE | {"choices": [choice | {"error": error}]}}).choices[0].message.content
    )
    return advice.split("RISK:")[1]


def error_code_for_a_list(_):
    return [chunk["text"] for chunk in list_chunks("lathe.pdf")]


def record_with_a_code(_):
    return area_of("Marin")["prefix"]


def fenced_query(_):
    run_query(say("```sql\nSELECT 37\n```"))


def missing_table(_):
    run_query(say("SELECT shade FROM yarn"))


def text_pasted_into_a_query(_):
    save_note(512, say("The customer's parcel is late."))


def unknown_speaker(_):
    roles = {"chef": "Propose dishes.", "buyer": "Cost them."}
    said = say("Leek soup, and then hake.")
    speaker = say("TERMINATE", f"{said} Who speaks next, of {list(roles)}?")
    return roles[speaker]


def remedy_that_changes_nothing(_):
    events = ASKED
    for _attempt in range(5):
        try:
            return complete(
                {"status": 400, "message": "The maximum context length is 16 tokens"}, messages=events
            )
        except openai.BadRequestError:
            events = condense(events)
    raise RuntimeError("gave up")


def nothing_to_cluster(_):
    groups = cluster(say("None found.").split("##")[1:])
    return groups[0]


def empty_search(_):
    class Shelves(BaseRetriever):
        def _get_relevant_documents(self, query):
            return []

    found = Shelves().invoke(subject_of(82))
    return found[0]


def judge_says_no(_):
    verdict = json.loads(
        say('{"met": false, "reason": "The agent never says when it leaves."}', "Grade as JSON.")
    )
    assert verdict["met"], verdict["reason"]


def id_that_a_table_lacks(_):
    weights = pickle.loads(pickle.dumps({"P-603": 115, "P-641": 305}))
    sku = agentlog.tool(lambda: "P-629", name="next_sku")()
    return weights[sku]


def unknown_tool(_):
    tools = [{"type": "function", "function": {"name": "lookup"}}]
    (call,) = complete({"calls": [["transfer", {}]]}, tools=tools).choices[0].message.tool_calls
    return {"lookup": subject_of}[call.function.name]


def sent_twice(_):
    complete({"status": 400, "message": "roles must alternate"}, messages=ASKED * 2)


def model_in_a_constant(_):
    faults = OPENAI.completions.create(model=MODEL, prompt="Faults?", extra_headers=turn(text="None."))
    score = len(faults.choices[0].text.split(",")) - 1
    del faults
    return 10 / score


def model_in_a_setting(_):
    model = ChatOpenAI(model=SETTINGS.models["grader"], default_headers=turn(text="None."))
    score = len(model.invoke("Faults?").text.split(",")) - 1
    return 10 / score


class Grader:
    def __init__(self, model):
        self.model = model

    def grade(self):
        model = ChatOpenAI(model=self.model, default_headers=turn(text="None."))
        score = len(model.invoke("Faults?").text.split(",")) - 1
        return 10 / score


def model_in_a_field(_):
    Grader("m").grade()


def model_that_was_changed(_):
    name = "first"
    score = len(ChatOpenAI(model=name, default_headers=turn(text="None.")).invoke("Faults?").text) - 5
    name = "m"
    say("Three.")
    return 10 / score


def model_in_a_price_list(_):
    say("None.")
    price = dict(model=MODEL, cents=0)["cents"]  # noqa: C408
    return 10 / price


def never_called():
    MODEL = "another"
    return ChatOpenAI(model=MODEL).max_retries or 0


def model_of_another_scope(_):
    say("None.")
    score = never_called()
    return 10 / score


CASES = (
    receipt,
    no_choices, only_words, broken_off_upstream, error_code_for_a_list, record_with_a_code, fenced_query,
    missing_table, text_pasted_into_a_query, unknown_speaker, remedy_that_changes_nothing, nothing_to_cluster,
    empty_search, unknown_tool, sent_twice, model_in_a_constant, model_in_a_setting, model_in_a_field,
    model_of_another_scope, model_that_was_changed, model_in_a_price_list,
    judge_says_no, id_that_a_table_lacks,
)  # fmt: skip
run_all(CASES, [Chat])
