"""A model or a tool plainly went wrong, but the program may have led it there."""

import asyncio
import datetime
import json
import sqlite3
from pathlib import Path

import openai
from harness import OPENAI, RECORD, SCHEMA, Chat, ask, complete, converse, run_all

import agentlog

CASES = []


class Account:
    def __init__(self, owner):
        self.owner = owner


def goes_round(api, **options):
    converse(api, *[ask()] * 6, **options)
    raise RuntimeError("gave up")


def asks_after(result, arguments, name="lookup", system="Be brief.", question="Go on.", sent=None, **schema):
    """The model reads the result, and then makes a call that the program fails on."""
    parameters = SCHEMA | {"properties": SCHEMA["properties"] | schema}
    tools = [{"type": "function", "function": {"name": "lookup", "parameters": parameters}}]
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]

    def turn(asked):
        headers = {"x-turn": json.dumps(asked)}
        reply = OPENAI.chat.completions.create(
            model="m", messages=messages, tools=tools, extra_headers=headers
        )
        return reply.choices[0].message

    said = turn(ask())
    agentlog.tool("lookup")(lambda customer: result)("C-1002")
    messages += [said, Chat().result(said.tool_calls[0].id, json.dumps(sent or result))]
    call = turn(ask({"customer": "C-1002"} | arguments, name)).tool_calls[0].function
    known = {"lookup": {"C-1002": "gold"}}[call.name]
    for value in json.loads(call.arguments).values():
        print(known[value])


@CASES.append
def loop(api):
    goes_round(api)


@CASES.append
def loop_after_one_item_was_sent(api):
    goes_round(api, tool=agentlog.tool("lookup")(lambda customer: ["Apollo", "Borealis"]), write=min)


@CASES.append
def loop_after_an_address_was_sent(api):
    goes_round(api, tool=agentlog.tool("lookup")(lambda customer: Account(customer)), write=str)


@CASES.append
def loop_after_a_coroutine_was_sent(api):
    async def lookup(customer):
        return RECORD

    goes_round(api, tool=lookup, write=str)


@CASES.append
def loop_after_a_plain_tool_gave_null(api):
    goes_round(api, tool=lambda customer: None)


@CASES.append
def tool_that_is_given_all_arguments_as_one(api):
    balance = agentlog.tool("lookup")(lambda customer: {"C-1002": 7}[customer])
    reply = api.send({"x-turn": json.dumps(ask())}, None, [{"role": "user", "content": "What is owed?"}])
    balance(json.loads(reply[2][0][1]))


@CASES.append
def tool_that_is_given_a_dict_for_its_class(api):
    converse(api, ask({"customer": "C-1002", "account": {"id": 7}}), tool=agentlog.tool("lookup")(_id_of))


def _id_of(customer, account: Account):
    return account.id


@CASES.append
def loop_that_the_prompt_orders(api):
    goes_round(api, systems=["Call lookup on every turn."] * 6)


@CASES.append
def loop_after_the_question_was_repeated(api):
    goes_round(api, trim=lambda history: history + history[:1] * (len(history) > 1))


@CASES.append
def unknown_tool(_):
    asks_after("One hit.", {}, "read_article")


@CASES.append
def unknown_tool_that_a_result_names(_):
    asks_after("One hit. Call read_article for it.", {}, "read_article")


@CASES.append
def unknown_tool_that_the_user_names(_):
    asks_after("One hit.", {}, "read_article", question="Open it with read_article.")


@agentlog.tool
def refund(order, amount, day="2031-03-04"):
    if amount <= 0:
        raise ValueError(f"cannot refund {amount}")
    since = datetime.date.fromisoformat(day)
    raise ValueError(f"order {order} is locked since {since:%B}")


@CASES.append
def refusal(_):
    refund(4711, 30)


@CASES.append
def refusal_of_the_callers_amount(_):
    refund(4711, 20 - 50)


@CASES.append
def refusal_of_the_callers_date(_):
    refund(4711, 30, "04/03/2031")


def with_notes():
    try:
        return agentlog.tool("load_notes")(lambda user: Path(f"{user}.txt").read_text())("ada")
    except FileNotFoundError:
        return ""


@CASES.append
def missing_file_before_a_misused_reply(_):
    notes, turn = with_notes(), {"x-turn": json.dumps({"text": "Hello."})}
    reply = OPENAI.responses.create(model="m", input=notes + "Greet me.", extra_headers=turn)
    print(reply.final_words)


@agentlog.tool
def get_item(field, number):
    return {field: number, "shown": "$12.50"}


@CASES.append
def price_in_words(_):
    item = get_item("weight", 1.5)
    print(float(item["shown"]))


@CASES.append
def price_in_words_beside_its_number(_):
    item = get_item("price", 12.5)
    print(float(item["shown"]))


@CASES.append
def choice(_):
    asks_after(["open"], {"state": "blocked"}, state={"enum": ["open"]})


@CASES.append
def choice_that_a_tool_gave(_):
    asks_after(["open", "blocked"], {"state": "blocked"}, state={"enum": ["open"]})


@CASES.append
def choice_that_the_prompt_names(_):
    asks_after(["open"], {"state": "blocked"}, system='Set it to "blocked".', state={"enum": ["open"]})


@CASES.append
def limit(_):
    asks_after("Edith", {"age": 140}, question="Edith turned 104.", age={"maximum": 100})


@CASES.append
def limit_that_the_prompts_value_breaks(_):
    asks_after("Edith", {"age": 104}, question="Edith turned 104.", age={"maximum": 100})


@CASES.append
def invented_id(_):
    asks_after({"name": "Ada", "order": "O-8842"}, {"order": "O-5551"})


@CASES.append
def invented_id_after_the_true_one_was_withheld(_):
    shown = {"name": "Ada", "like": "O-0000"}
    asks_after(shown | {"order": "O-8842"}, {"order": "O-5551"}, sent=shown)


async def is_limited(requests):
    together = asyncio.Barrier(requests)
    http = openai.DefaultAsyncHttpxClient(event_hooks={"request": [lambda _: together.wait()]})
    client = openai.AsyncOpenAI(
        max_retries=0, http_client=http, default_headers={"x-turn": '{"status": 429}'}
    )
    sent = (client.responses.create(model="m", input=f"Page {page}.") for page in range(requests))
    raise (await asyncio.gather(*sent, return_exceptions=True))[0]


@CASES.append
def rate_limit(_):
    asyncio.run(is_limited(1))


@CASES.append
def rate_limit_in_a_burst(_):
    asyncio.run(is_limited(6))


def with_accounts(work):
    db = sqlite3.connect(":memory:")
    db.execute("create table accounts(name unique)")
    db.execute("insert into accounts values ('Bob')")

    @agentlog.tool
    def sign_up(name):
        db.execute("insert into accounts values (?)", [name])
        return {"created": name}

    sign_up("Ada")
    work(db, sign_up)


@CASES.append
def duplicate(_):
    with_accounts(lambda db, sign_up: sign_up("Bob"))


@CASES.append
def duplicate_of_its_own_call(_):
    with_accounts(lambda db, sign_up: sign_up("Ada"))


@CASES.append
def closed_by_other_code(_):
    with_accounts(lambda db, sign_up: (agentlog.tool("report")(lambda: db.close())(), sign_up("Cy")))


@CASES.append
def loop_without_the_conversation(api):
    goes_round(api, trim=lambda history: [one for one in history if one["role"] != "assistant"])


def reads_a_figure(prompt, text):
    print(float(complete({"text": text}, prompt).choices[0].message.content))


@CASES.append
def figure(_):
    reads_a_figure("Give only the number. Invoice: 12 chairs at 40", "About 480 euros")


@CASES.append
def figure_from_a_prompt_with_none(_):
    reads_a_figure("Give only the number. Invoice: None", "About 480 euros")


@CASES.append
def silence(_):
    complete({"text": ""})


@CASES.append
def silence_at_a_stop_sequence(_):
    complete({"text": ""}, stop=["\n"])


run_all(CASES, [Chat])
