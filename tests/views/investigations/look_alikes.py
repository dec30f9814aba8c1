"""Runs in which an earlier or a later step holds the failing value too, or went into the one that made it."""

import json
import re

from harness import OPENAI, Chat, ask, converse, reply_to, run_all

import agentlog

CASES = []
FILES = {"greet.py": "def ("}
TOOLS = [{"type": "function", "function": {"name": name}} for name in ("find", "stock")]


def complete(turn, question="Go on."):
    messages, headers = [{"role": "user", "content": question}], {"x-turn": json.dumps(turn)}
    reply = OPENAI.chat.completions.create(model="m", messages=messages, tools=TOOLS, extra_headers=headers)
    return reply.choices[0].message


@CASES.append
def arguments_with_an_earlier_id(_):
    find = agentlog.tool("find")(lambda: {"sku": "SKU-88213"})
    arguments = complete(ask({"id": "SKU-88213"}, "stock"), str(find())).tool_calls[0].function.arguments
    json.loads(arguments)["sku"]


@CASES.append
def name_of_an_offered_tool(_):
    for arguments in ({"sku": "A-100"}, ""):
        call = complete({"calls": [["find", arguments]]}).tool_calls[0]
        print(call.function.name, json.loads(call.function.arguments))


@CASES.append
def same_result_each_turn(api):
    ledger = agentlog.tool("lookup")(lambda customer: "Ana owes 1234.50 euros")
    converse(api, ask(), ask(), {"status": 500}, tool=ledger)


@CASES.append
def retry_in_a_handler(_):
    @agentlog.tool("run_sql")
    def run_sql(sql):
        raise LookupError(f"cannot run {sql}")

    try:
        run_sql(complete({"text": "SELECT started FROM trips"}).content)
    except LookupError:
        run_sql(complete({"text": "SELECT start_time FROM trips"}).content)


@CASES.append
def match_on_a_reply(_):
    def score(text):
        found = re.search(r"Score: (\d+)", text)
        return found[1]

    @agentlog.tool("passages")
    def passages():
        return ["The bridge is grey.", "It opened in 1932."]

    for passage in passages():
        score(reply_to(passage, "Score: 4" if "grey" in passage else "I have no idea."))


@CASES.append
def name_of_compiled_source(_):
    complete(ask({"path": "greet.py"}, "find"))
    for path, source in FILES.items():
        compile(source, path, "exec")


run_all(CASES, [Chat])
