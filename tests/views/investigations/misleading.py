"""Runs in which the step nearest to the failure is not the one that went wrong."""

import asyncio
import collections
import contextlib
import datetime
import itertools
import json
import re
import sqlite3

import pydantic
from harness import ANTHROPIC, OPENAI, Chat, ask, converse, run_all

import agentlog

CASES = []
ITEMS = itertools.count()


def say(text, messages, model="m"):
    """The model replies with `text`."""
    turn = {"x-turn": json.dumps({"text": text} if type(text) is str else text)}
    messages = [{"role": "user", "content": messages}] if type(messages) is str else messages
    return (
        OPENAI.chat.completions.create(model=model, messages=messages, extra_headers=turn).choices[0].message
    ).content


def fetching(failures):
    @agentlog.tool("fetch")
    def fetch(table, page):
        if failures and failures.pop():
            raise ConnectionError("the database is away")
        return [f"{table}-{page}"]

    return fetch


@agentlog.tool
def search(status):
    return []


def crash_elsewhere():
    return {"small": 1}["large"]


@CASES.append
def other_arguments(_):
    fetch = fetching([False, True])
    for page in (2, 3):
        with contextlib.suppress(ConnectionError):
            fetch("orders", page)


@CASES.append
def other_prompt(_):
    with contextlib.suppress(Exception):
        say({"status": 500}, "Sum up January.")
    say("Quiet.", "Sum up February.")


@CASES.append
def retried_then_crash(_):
    fetch = fetching([False, True])
    for _ in range(2):
        with contextlib.suppress(ConnectionError):
            fetch("orders", 2)
    crash_elsewhere()


@CASES.append
def error_told_to_another_agent(api):
    @agentlog.tool("lookup")
    def lookup(customer):
        return {"C-1002": {"qty": 4}}[customer]["quantity"]

    with agentlog.session("clerk"):
        report = converse(api, ask(), {"text": "Sorry, I could not look that up."}, tool=lookup)
    with agentlog.session("buyer"):
        order = say("I cannot say.", f"How many to order? The clerk says: {report}")
    int(order)


@CASES.append
def cents_halved(api):
    lookup = agentlog.tool(lambda customer: {"total": 12950}, name="lookup")
    amount = float(converse(api, ask(), {"text": "6475.0"}, tool=lookup))
    assert amount <= 129.5, "refunded more than the order"


@CASES.append
def outlier_in_observations(_):
    messages = [{"role": "system", "content": "You are a careful accountant who adds up invoices. " * 20}]
    for number in range(100, 121):
        messages.append(
            {"role": "user", "content": f"Observation: {13725.0 if number == 104 else number * 1.5}"}
        )
        messages.append({"role": "assistant", "content": say(f"total(INV-{number + 1})", messages)})
    total = sum(float(one["content"].split()[1]) for one in messages if one["role"] == "user")
    assert total < 5000, "over budget"


@CASES.append
def two_locals_named_data(_):
    def price(order_id):
        data = agentlog.tool(lambda order_id: {"cost": "17.25 EUR"}, name="get_price")(order_id)
        return data["price"]

    data = agentlog.tool(lambda: {"order": "A-1042", "owner": "Zoë"}, name="get_order")()
    price(data["order"])


@CASES.append
def german_number(_):
    order, pct = agentlog.tool(lambda id: {"id": id, "total": "1.299,50"}, name="get_order")("A-17"), 0.1
    return float(order["total"]) * pct


@CASES.append
def another_way_worked(api):
    @agentlog.tool("lookup")
    def lookup(customer):
        return {"C-7": "Error: customer not found", "C-8": "Zoë owes 12.50"}[customer]

    converse(
        api, *(ask({"customer": name}) for name in ("Zoe", "C-7", "C-8")), {"text": "12.50"}, tool=lookup
    )


@CASES.append
def arguments_that_the_model_wrote(api):
    @agentlog.tool("lookup")
    def lookup(customer):
        raise ValueError(f"{customer} is no customer id")

    converse(api, ask({"customer": "Zoë"}), tool=lookup)


@CASES.append
def arguments_that_a_hook_changed(api):
    @agentlog.tool("lookup")
    def lookup(customer):
        raise ValueError(f"{customer} is no customer id")

    converse(api, ask(), tool=lambda customer: lookup(customer.lower()))


@CASES.append
def apology_for_refused_arguments(api):
    @agentlog.tool("lookup")
    def lookup(customer):
        raise LookupError(f"{customer} is not in the index")

    int(converse(api, ask(), {"text": "Sorry, I found nobody."}, tool=lookup))


@CASES.append
def refusal_after_other_calls(_):
    @agentlog.tool
    def charge(euros):
        raise PermissionError(f"{euros} is over the allowance")

    @agentlog.trace
    def trip(*nodes):
        state = {"fares": []}
        for node in nodes:
            node(state)

    def book(state):
        state["fares"] += [*state["fares"], int(say("345", "Price the next leg."))]

    trip(book, book, lambda state: charge(sum(state["fares"])))


@CASES.append
def refused_after_a_failed_tool(api):
    @agentlog.tool("lookup")
    def lookup(customer):
        raise LookupError("the index is rebuilding")

    converse(api, ask(), refusal("Unknown parameter: 'top_k'."), tool=lookup)


@CASES.append
def window_overflow(api):
    log = "".join(f"line {number:05} of the build log, all well\n" for number in range(3_000))
    too_long = {"status": 400, "message": "This model's maximum context length is 8192 tokens."}
    converse(api, ask(), too_long, tool=agentlog.tool(lambda customer: log, name="lookup"))


@CASES.append
def overflow_by_an_unwrapped_tool(api):
    log = "".join(f"line {number:05} of the build log, all well\n" for number in range(3_000))
    converse(api, ask(), {"status": 400, "message": "The prompt is too long."}, tool=lambda customer: log)


@CASES.append
def overflow_two_turns_later(api):
    results = iter(["a line of the build log\n" * 3_000, "41 days"])
    tool = agentlog.tool(lambda customer: next(results), name="lookup")
    converse(api, ask(), ask(), {"status": 400, "message": "The prompt is too long."}, tool=tool)


def fail_and_go_on(api, apology):
    def run(customer):
        if customer == "today":
            return agentlog.tool(lambda: "2031-02-03", name="today")()
        try:
            return agentlog.tool(lambda customer: float("1,08"), name="get_rate")(customer)
        except ValueError as error:
            return f"That failed: {error}"

    turns = ask(name="get_rate"), ask({"customer": "today"}, "today"), {"text": apology}
    return converse(api, *turns, tool=run)


@CASES.append
def apology_after_an_unrelated_tool(api):
    json.loads(fail_and_go_on(api, "Sorry, I could not get the rate."))


@CASES.append
def apology_for_another_reason(api):
    json.loads(fail_and_go_on(api, "Sorry, that date is in the future."))


@CASES.append
def short_observation(_):
    metres = agentlog.tool(lambda: 42195, name="distance_km")()
    hours = float(say("8439", f"Observation:\n{metres}"))
    if hours > 24:
        raise ValueError(f"{hours} hours is more than a day")


@CASES.append
def overflow_by_rows(api):
    row = pydantic.create_model("Row", id=int, name=str)
    rows = agentlog.tool(
        lambda customer: [row(id=n, name=f"customer {n}") for n in range(900)], name="lookup"
    )
    too_long = {"status": 400, "message": "The prompt is too long."}
    converse(
        api, ask(), too_long, tool=rows, write=lambda rows: json.dumps([one.model_dump() for one in rows])
    )


@CASES.append
def apology_in_final_answers(api):
    @agentlog.tool("lookup")
    def lookup(customer):
        return {"C-1002": {}}[customer]["price"]

    def answering(words):
        return ask({"answer": words}, "final_answer")

    found, passed_on = "I could not get the price.", "Sorry, the price is unavailable."
    converse(api, ask(), answering(found), tool=lambda answer=None, **asked: answer or lookup(**asked))
    say(answering(passed_on), f"Observation: {found}")
    float(passed_on)


@CASES.append
def wrong_column(_):
    rows = agentlog.tool(lambda: [("Alice", "12.5"), ("Bob", "7.0")], name="query")()
    for row in rows:
        float(row[0])


@CASES.append
def none_of_the_programs_own(_):
    with contextlib.suppress(ConnectionError):
        fetching([True])("coupons", 1)
    found = re.match("[0-9]+", "v12")
    found.group()


@CASES.append
def given_up_after_an_inner_failure(_):
    @agentlog.tool
    def stock():
        with contextlib.suppress(KeyError):
            return agentlog.tool(lambda: {"qty": 4}["quantity"], name="get_stock")()
        raise RuntimeError("the inventory call failed")

    stock()


@CASES.append
def one_cell_of_a_table(_):
    def average(rows):
        return sum(map(float, (row["total"] for row in rows))) / len(rows)

    totals = [*(f"{number}.50" for number in range(40)), "1.299,50"]
    rows = agentlog.tool(lambda: [{"total": total} for total in totals], name="get_rows")()
    average(collections.deque(rows))


@CASES.append
def text_that_a_code_agent_could_not_read(_):
    messages = [{"role": "user", "content": "What is a tenth of the order?"}]
    messages += [{"role": "assistant", "content": say("float(get_order()['total'])", messages)}]
    agentlog.tool(lambda: {"total": "3.100,75"}, name="get_order")()
    messages += [{"role": "user", "content": "ValueError: could not convert string to float: '3.100,75'"}]
    float(say("I could not compute it.", messages))


@CASES.append
def validator_of_a_tools_argument(api):
    class Customer(pydantic.BaseModel):
        code: str

        @pydantic.field_validator("code")
        @classmethod
        def is_known(cls, code):
            raise ValueError("no such customer")

    def run(customer):
        with contextlib.suppress(ValueError):
            return agentlog.tool(lambda customer: Customer(code=customer), name="lookup")(customer)
        return "That failed."

    int(converse(api, ask(), {"text": "Sorry, I found nobody."}, tool=run))


@CASES.append
def other_embedding_size(_):
    for size in (*[8] * 30, 4):
        turn = {"x-turn": "{}"}
        OPENAI.embeddings.create(model="embed", input="passage", dimensions=size, extra_headers=turn)
    answer = say("I do not know.", "Passages: none. What is the refund policy?")
    assert "30 days" in answer


@CASES.append
def other_embedding_model(_):
    def embed(model, text):
        turn = {"x-turn": "{}"}
        return OPENAI.embeddings.create(model=model, input=text, extra_headers=turn).data[0].embedding

    for number in range(30):
        embed("embed-small", f"passage {number}")
    embed("embed-large", "What is the refund policy?")
    answer = say("I do not know.", "Passages: none. What is the refund policy?")
    assert "30 days" in answer


@CASES.append
def embedding_after_the_answer(_):
    def embed(model):
        OPENAI.embeddings.create(model=model, input="refunds", extra_headers={"x-turn": "{}"})

    for _ in range(5):
        embed("embed-small")
    answer = say("It is 30 days.", "How many days? Only the number.")
    embed("embed-large")
    int(answer)


@CASES.append
def answer_despite_a_side_tool(api):
    def save_history(customer):
        raise LookupError("the log is full")

    tools = {"C-1": agentlog.tool(lambda customer: 1234.5, name="lookup")}
    tools["C-2"] = agentlog.tool(save_history, name="save_history")
    turns = (
        ask({"customer": "C-1"}),
        ask({"customer": "C-2"}, "save_history"),
        {"text": "It is 1234.5 euros."},
    )
    float(converse(api, *turns, tool=lambda customer: tools[customer](customer)))


@CASES.append
def braces_that_name_keys(_):
    reply = json.loads(say('{"label": "refund"}', "Classify as JSON {label}: I want my money back"))
    assert reply["label"] in ("billing", "shippingrefund")


@CASES.append
def wrong_field_of_a_record(_):
    order = agentlog.tool(lambda: {"total": "12.50", "currency": "USD"}, name="get_order")()
    float(order["currency"])


@CASES.append
def wrong_format_for_a_date(_):
    sent = agentlog.tool(lambda: "Sat, 14 Mar 2026 16:05:00 GMT", name="sent_at")()
    datetime.datetime.strptime(sent, "%a, %d %m %Y %H:%M:%S GMT")


@CASES.append
def outage_of_an_unwrapped_tool(api):
    def lookup(customer):
        return {"error": "connection refused"}

    float(converse(api, ask(), {"text": "Sorry, I could not find out."}, tool=lookup))


@CASES.append
def sound_value_after_retries(_):
    outages = [False, True, True]

    @agentlog.tool("stock")
    def stock(sku):
        if outages.pop():
            raise ConnectionError("reset by peer")
        return {"on_hand": 14, "reserved": 14}

    for _ in range(3):
        with contextlib.suppress(ConnectionError):
            held = stock("A-778")
    free = held["on_hand"] - held["reserved"]
    return 100 / free


@CASES.append
def typed_answer_that_was_repaired(api):
    history = [{"role": "user", "content": "Whose order is it?"}]
    for limit in ("high", 1):
        turn = ask({"customer": "C-1002", "token_limit": limit}, "final_result")
        said, _, calls = api.send({"x-turn": json.dumps(turn)}, "", history, "final_result")
        history += [*said, api.result(calls[0][0], "Validation Error found: token_limit is no integer")]
    customer = json.loads(calls[0][1])["customer"]
    return {"c-1002": "Ann"}[customer]


@CASES.append
def typed_answer_that_is_always_refused(api):
    class Customer(pydantic.BaseModel):
        customer: str

        @pydantic.field_validator("customer")
        @classmethod
        def is_new(cls, customer):
            raise ValueError("that one is too old")

    history = [{"role": "user", "content": "Whose order is it?"}]
    for _ in range(4):
        turn = {"x-turn": json.dumps(ask(name="final_result"))}
        said, _, calls = api.send(turn, "", history, "final_result")
        try:
            return Customer.model_validate_json(calls[0][1])
        except pydantic.ValidationError as error:
            last = error
            history += [*said, api.result(calls[0][0], f"Validation Error found:\n{error}")]
    raise last


class AgentText(str):
    pass


@CASES.append
def apology_through_a_final_tool(_):
    try:
        agentlog.tool(lambda city: {"celsius": 17.5}["c"], name="get_temp")("Rome")
    except KeyError as error:
        told = f"Error executing tool 'get_temp': KeyError: {error}"
    say(ask({"answer": "Sorry, that is unavailable."}, "final_answer"), told)
    out = agentlog.tool(lambda answer: AgentText(answer), name="final_answer")("Sorry, that is unavailable.")
    float(out)


@CASES.append
def action_that_was_written_as_text(_):
    messages = [{"role": "user", "content": "What does B-2 cost?"}]
    messages.append(
        {"role": "assistant", "content": say('Action: get_price\nInput: {"sku": "B-2"}', messages)}
    )
    try:
        agentlog.tool(lambda sku: {"cost": 7.25}["price"], name="get_price")("B-2")
    except KeyError as error:
        messages.append({"role": "user", "content": f"Observation: {error}"})
    float(say("Sorry, I could not get the price.", messages))


@CASES.append
def validator_that_fails_in_a_library(_):
    class Invoice(pydantic.BaseModel):
        due: str

        @pydantic.field_validator("due")
        @classmethod
        def is_a_date(cls, due):
            return datetime.datetime.strptime(due, "%Y-%d-%m")

    Invoice.model_validate_json(say('{"due": "2031-11-19"}', "When is it due? Reply in JSON."))


@CASES.append
def json_that_the_program_cut(_):
    said = say('{"items": [{"sku": "A-1", "qty": 2}]}', "Give the order as JSON.")
    json.loads(re.search(r"\{.*?\}", said).group())


@CASES.append
def cut_reply_that_was_continued(_):
    parts = [say({"text": "1. Intro 2. Bo", "cut": True}, "Outline it."), say("dy 3. End", "Go on.")]
    parts.strip()


@CASES.append
def fallback_whose_answer_is_dropped(_):
    def answer(question):
        try:
            return say({"status": 429}, question)
        except Exception:
            say("Paris", question, model="other")

    said = answer("What is the capital of France?")
    said.upper()


@CASES.append
def cache_miss_that_is_used(_):
    cache_get = agentlog.tool(lambda key: None, name="cache_get")
    cached = cache_get("capital")
    cached.upper()


@CASES.append
def page_that_names_itself_as_the_next(api):
    converse(
        api, *[ask()] * 5, tool=agentlog.tool(lambda customer: {"rows": [1], "next_page": 2}, name="lookup")
    )
    raise RuntimeError("max turns exceeded")


@CASES.append
def closing_word_that_was_asked_for(_):
    json.loads(say('{"total": 12.5}\nTERMINATE', "Give JSON. Reply with TERMINATE when done."))


@CASES.append
def json_that_was_forbidden(_):
    json.loads(say("Le billet concerne la facturation.", "Translate. Plain text only, never JSON."))


@CASES.append
def quotes_of_the_example(_):
    json.loads(say("{'label': 'spam'}", "Reply exactly in this format: {'label': 'ham'}"))


@CASES.append
def tool_that_only_the_prompt_has(api):
    turn = {"x-turn": json.dumps(ask(name="search_web"))}
    api.send(turn, "Always use the search_web tool.", [{"role": "user", "content": "Oslo?"}])


@CASES.append
def zero_that_the_model_wrote(api):
    lookup = agentlog.tool(lambda customer, token_limit: 120 / token_limit, name="lookup")
    converse(api, ask({"customer": "C-1002", "token_limit": 0}), tool=lookup)


@CASES.append
def numeric_field_named_like_a_text(_):
    room = agentlog.tool(lambda: {"room": "Fjord", "capacity": "N/A"}, name="get_room")()
    int(room["capacity"])


@CASES.append
def value_from_a_sibling(_):
    with agentlog.session("planner"):
        plan = agentlog.tool(lambda: {"depart": "19.11.2031"}, name="plan_trip")()
    with agentlog.session("booker"):
        int(plan["depart"])


@CASES.append
def fenced_reply(_):
    turn = {"x-turn": json.dumps({"text": '```json\n{"score": 0.9}\n```'})}
    reply = OPENAI.chat.completions.create(model="m", messages=[], extra_headers=turn)
    json.loads(reply.choices[0].message.content)


@CASES.append
def invented_key(_):
    ticket = agentlog.tool(lambda: "I was charged twice", name="next_ticket")()
    label = say("Billing", f"Classify: {ticket}")
    return {"billing": 1}[label]


@CASES.append
def wrapped_failure(_):
    try:
        fetching([True])("orders", 2)
    except ConnectionError as error:
        raise RuntimeError("no report today") from error


def run_as_code(replies, **tools):
    """As smolagents does: each reply is run, and its outcome is the next message."""
    messages = [{"role": "user", "content": "Do the accounts."}]
    for code in replies:
        messages.append({"role": "assistant", "content": say(code, messages)})
        try:
            outcome = eval(code, {name: agentlog.tool(tool, name=name) for name, tool in tools.items()})
        except (ValueError, KeyError) as error:
            outcome = f"{type(error).__name__}: {error}"
        messages.append({"role": "user", "content": f"Observation: {outcome}"})
    return outcome


def add_up_invoices(answer):
    return run_as_code(
        [*(f"invoice_total({number})" for number in range(101, 109)), f"final_answer({answer})"],
        invoice_total=lambda number: 13725.0 if number == 104 else number * 1.37,
        final_answer=lambda answer: answer,
    )


@CASES.append
def failure_in_a_managed_code_agent(_):
    tools = {"stock_level": lambda sku: {"qty": 4}["quantity"], "final_answer": lambda answer: answer}
    report = run_as_code(["stock_level('SKU-1')", "final_answer('The stock is unknown.')"], **tools)
    messages = [{"role": "user", "content": f"Your clerk says: {report} Give the number."}]
    int(say("Sorry, I cannot say.", messages))


@CASES.append
def outlier_of_a_code_agent(_):
    total = add_up_invoices("14732.84")
    assert total < 5000


@CASES.append
def result_in_an_inline_prompt(_):
    cv = agentlog.tool("read_cv")(lambda: "Ana Ruiz has seven years of Go.")()
    json.loads(say('```json\n{"years": 7}\n```', "As JSON: " + cv))


@CASES.append
def argument_of_an_inline_tool(_):
    get_price = agentlog.tool("get_price")(lambda sku: "$24.00")
    sku = say("TEE-42", "Which product is the shirt?")
    float(get_price(sku))


@CASES.append
def empty_reply_after_another(_):
    summary = say("Fixes the login redirect.", "Sum up the diff.")
    text = say("", "A commit message for: " + summary, model="writer")
    (text or "").splitlines()[0]


@CASES.append
def text_among_three_prices(_):
    get_price = agentlog.tool("get_price")({"mug": 4.5, "tee": "7.25", "cap": 3.1}.__getitem__)
    lines = [{"price": get_price(item)} for item in ("mug", "tee", "cap")]
    sum(line["price"] for line in lines)


@CASES.append
def nan_in_a_mean(_):
    read_sensor = agentlog.tool("read_sensor")(lambda probe: float("nan" if probe == 2 else probe))
    mean = sum(map(read_sensor, range(4))) / 4
    round(mean)


@CASES.append
def retries_used_up(_):
    @agentlog.tool("charge")
    def charge(amount):
        raise TimeoutError("no answer from the gateway")

    def retry(call, amount):
        for _ in range(3):
            with contextlib.suppress(TimeoutError):
                return call(amount)
        return None

    amount = agentlog.tool("quote")(lambda: 39.25)()
    receipt = retry(charge, 39)
    print(receipt["id"], amount)


@CASES.append
def null_that_was_allowed(_):
    contact = json.loads(say('{"name": "Cyrus Vale", "phone": null}', "As JSON: name, phone (null if none)."))
    contact["phone"].replace(" ", "")


def refund_order(chosen):
    get_order = agentlog.tool("get_order")(lambda order_id: None)
    order = get_order(say(chosen, "Which is the chair: ORD-55012 or ORD-55087?"))
    return order["paid"]


@CASES.append
def invented_id(_):
    refund_order("ORD-55120")


@CASES.append
def listed_id_that_is_not_found(_):
    refund_order("ORD-55087")


@CASES.append
def apology_for_none(_):
    get_balance = agentlog.tool("get_balance")(lambda account: None)
    say({"calls": [["get_balance", {"account": "AC-77"}]]}, "The balance of AC-77, as a number.")
    balance = get_balance("AC-77")
    float(say("I could not retrieve the balance.", f"The tool gave {balance}."))


@CASES.append
def apology_for_a_result_in_plain_words(api):
    away = agentlog.tool(lambda customer: "The ledger cannot be opened at night.", name="lookup")
    float(converse(api, ask(), {"text": "Sorry, I can't tell what is owed."}, tool=away))


@CASES.append
def no_answer_after_an_outage(api):
    down = agentlog.tool(lambda customer: {"status": 503, "body": "upstream away"}, name="lookup")
    float(converse(api, ask(), {"text": "unknown"}, tool=down))


@CASES.append
def apology_for_a_sound_record(api):
    sound = agentlog.tool(lambda customer: {"owed": 14, "error": None, "failed": 0}, name="lookup")
    float(converse(api, ask(), {"text": "Sorry, I could not find it."}, tool=sound))


@CASES.append
def words_after_a_record_without_the_number(api):
    down = agentlog.tool(lambda customer: {"owed": None, "state": "maintenance"}, name="lookup")
    float(converse(api, ask(), {"text": "The ledger is under maintenance."}, tool=down))


@CASES.append
def fence_that_was_asked_for(_):
    json.loads(say('```json\n{"city": "Oslo"}\n```', "Give the city as JSON in a code block."))


@CASES.append
def fence_that_was_forbidden(_):
    json.loads(say('```json\n{"city": "Oslo"}\n```', "Give the city as JSON. Do not use a code block."))


@CASES.append
def sql_that_the_model_wrote(api):
    query = agentlog.tool(lambda q: sqlite3.connect(":memory:").execute(q).fetchall(), name="lookup")
    say(ask({"q": "SELEC 1"}), "How many users?")
    query("SELEC 1")


class Contact(pydantic.BaseModel):
    email: str

    @pydantic.field_validator("email")
    @classmethod
    def has_one_dot(cls, email):
        assert email.count(".") == 1
        return email


@CASES.append
def validator_inside_the_call(_):
    turn = {"x-turn": json.dumps({"text": '{"email": "desk@example.co.uk"}'})}
    messages = [{"role": "user", "content": "Extract: write to desk@example.co.uk"}]
    OPENAI.chat.completions.parse(model="m", messages=messages, response_format=Contact, extra_headers=turn)


@CASES.append
def outlier_in_a_total(_):
    total = add_up_invoices("14000 + 727.84")
    assert total < 5000


@CASES.append
def amount_of_a_code_agent(_):
    def refund(euros):
        raise ValueError(f"refund {euros} is over the limit")

    said = run_as_code(
        ["get_order('A-17')", "refund(12950 / 2)", "'I could not refund it.'"],
        get_order=lambda order: {"total": 12950, "currency": "EUR"},
        refund=refund,
    )
    float(said)


@CASES.append
def exception_as_a_value(_):
    def gathered():
        try:
            yield fetching([True])("orders", 2)
        except ConnectionError as error:
            yield error

    sum(gathered())


@CASES.append
def nothing_found(_):
    amounts = search(say("SHIPPED_OK", "Which status?"))
    return sum(amounts) / len(amounts)


def refusal(message):
    return {"status": 400, "message": message}


@CASES.append
def refused_result(api):
    converse(api, ask(), refusal("Invalid 'messages[3].content': array expected."))


@CASES.append
def refused_null(api):
    nothing = agentlog.tool(lambda customer: None, name="lookup")
    converse(api, ask(), refusal("Invalid 'content': expected a string, got null."), tool=nothing)


@CASES.append
def refused_setting(api):
    converse(api, ask(), refusal("Unknown parameter: 'messages[3].name'."))


@CASES.append
def empty_reply_sent_back(api):
    converse(api, {"text": ""}, refusal("All messages must have content."))


@CASES.append
def call_as_text(api):
    converse(api, {"text": '{"name": "lookup", "arguments": {"customer": "C-1002"}}'})


@CASES.append
def answer_after_an_error(api):
    denied = agentlog.tool(lambda customer: {"ok": False, "reason": "no access"}, name="lookup")
    converse(api, ask(), {"text": "Nothing is owed."}, tool=denied)


@CASES.append
def date_in_a_result(api):
    dated = agentlog.tool(lambda customer: {"due": datetime.date(2031, 1, 2)}, name="lookup")
    greeting, record = say("Here is your account.", "Greet them."), dated("C-1002")
    json.dumps([greeting, record])


@CASES.append
def one_page_of_many(_):
    pages = {"north": "12 open tickets", "east": "Please sign in", "south": "7 open tickets"}
    fetch = agentlog.tool(pages.get, name="fetch")
    for page in [fetch(name) for name in pages]:
        found = re.match(r"\d+", page)
        print(found.group())


@CASES.append
def polling(_):
    states = iter(["queued", "running"])
    poll = agentlog.tool(lambda job: next(states, "DONE"), name="poll")
    job = "render-77"
    if not any(poll(job) == "done" for _ in range(8)):
        raise TimeoutError(f"{job} never finished")


@CASES.append
def in_a_task_group(_):
    async def main():
        async with asyncio.TaskGroup():
            amounts = search("open")
            return amounts[0]

    asyncio.run(main())


@CASES.append
def thread_of_the_provider(_):
    def send(turn, content, thread, **setup):
        messages, headers = [{"role": "user", "content": content}], {"x-turn": json.dumps(turn)}
        return ANTHROPIC.messages.create(
            model="m", max_tokens=50, messages=messages, extra_headers=headers, extra_body=thread, **setup
        )

    first = send(ask(), "What is owed?", {"thread": {"type": "create"}}, system="Be brief.")
    result = {"type": "tool_result", "tool_use_id": first.content[-1].id, "content": "12 euros"}
    send({"text": "Twelve."}, [result], {"thread": {"type": "continue", "previous_message_id": first.id}})


@CASES.append
def no_arguments_after_a_good_call(_):
    tools = {"greet": agentlog.tool(lambda name: f"Good day, {name}", name="greet")}
    messages = [{"role": "user", "content": "Greet everyone."}]
    for turn in (ask({"name": "Ada"}, "greet"), {"calls": [["greet", ""]]}):
        headers = {"x-turn": json.dumps(turn)}
        reply = OPENAI.chat.completions.create(model="m", messages=messages, extra_headers=headers)
        messages.append(reply.choices[0].message.to_dict())
        for call in reply.choices[0].message.tool_calls:
            result = tools[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


@CASES.append
def file_in_another_encoding(_):
    read = agentlog.tool(lambda path: "Zoë".encode("latin-1").decode(), name="read")
    read(say("people/names.txt", "Which file?"))


def complete(turn, **request):
    messages = [{"role": "user", "content": f"Rate item {next(ITEMS)}."}]
    headers = {"x-turn": json.dumps(turn)}
    return OPENAI.chat.completions.create(model="m", messages=messages, extra_headers=headers, **request)


@CASES.append
def one_reply_of_several(_):
    replies = [complete(turn) for turn in ({"text": "Good"}, ask(), {"text": "Poor"})]
    for reply in replies:
        print(reply.choices[0].message.content.lower())


@CASES.append
def required_call_left_out(_):
    tools = [{"type": "function", "function": {"name": "lookup"}}]

    def first_call(turn):
        return (complete(turn, tools=tools, tool_choice="required").choices[0].message.tool_calls or [None])[
            0
        ]

    for call in [first_call(turn) for turn in (ask(), {"text": "No need."}, ask())]:
        print(call.function)


@CASES.append
def invented_number(_):
    notes = {"0": "Lives in Graz", "1": "Has a cat"}
    choice = json.loads(say('{"note": "12"}', f"Which of these is out of date? {search('open')} {notes}"))
    print(notes[choice["note"]])


@CASES.append
def exception_as_its_repr(_):
    find = agentlog.tool(lambda words: repr(ConnectionError("plan limit reached")), name="find")
    print([hit["url"] for hit in find(say("regatta winner", "What shall I look for?"))])


@CASES.append
def asked_again_after_each_error(api):
    down = agentlog.tool(lambda customer: "Request failed: no responders", name="lookup")
    converse(api, *[ask()] * 5, tool=down)
    raise RecursionError("the agent reached its limit of turns")


@CASES.append
def validator_told_to_the_model(api):
    errors = []

    def check(customer):
        try:
            datetime.datetime.strptime("2031-11-19", "%Y-%d-%m")
        except ValueError as error:
            errors.append(error)
            return f"Validation Error found: {error}"

    converse(api, *[ask()] * 4, tool=agentlog.tool(check, name="lookup"))
    raise RuntimeError("the retries ran out") from errors[-1]


run_all(CASES, [Chat])
