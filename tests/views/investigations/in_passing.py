"""Something went wrong or stands out on the way, and may or may not be what the program failed on."""

import contextlib
import enum
import json
import pathlib

import pydantic
from harness import OPENAI, Chat, ask, complete, converse, reply_to, run_all

import agentlog

CASES = []
TOO_LONG = "This model's maximum context length is 8192 tokens. However, you requested {} tokens."


@agentlog.tool("lookup")
def down(customer):
    raise LookupError("the ledger is closed")


@CASES.append
def failure_before_another_question(api):
    json.loads(converse(api, ask(), {"text": '{"owed": null}'}, {"text": "Vienna, as JSON."}, tool=down))


@CASES.append
def crash_after_a_refusal_that_the_model_got_over(api):
    @agentlog.tool("lookup")
    def track(customer):
        if not customer.startswith("C-"):
            raise LookupError("ids start with C-")
        return 70 / {"C-1002": 5, "C-2004": 0}[customer]

    turns = ask({"customer": "1002"}), ask(), {"text": "It is 14."}, ask({"customer": "C-2004"})
    converse(api, *turns, tool=track)


@CASES.append
def failure_before_this_answer(api):
    json.loads(converse(api, ask(), {"text": "The ledger is closed."}, tool=down))


@CASES.append
def failure_and_a_misspelt_key(api):
    answer = json.loads(converse(api, ask(), {"text": '{"reason": "the ledger is closed"}'}, tool=down))
    print(answer["reasons"])


def refund(cents, asked):
    schema = {"type": "object", "properties": {"euros": {"type": "number", "maximum": 500}}}
    tools = [
        {"type": "function", "function": {"name": name, "parameters": schema}} for name in ("lookup", "pay")
    ]
    messages = [{"role": "user", "content": "Refund half."}]
    said = complete(ask(), messages=messages, tools=tools).choices[0].message
    result = agentlog.tool("lookup")(lambda customer: {"euros": cents})("C-1002")
    messages += [said, Chat().result(said.tool_calls[0].id, json.dumps(result))]
    said = complete(ask({"euros": asked}, "pay"), messages=messages, tools=tools).choices[0].message
    euros = json.loads(said.tool_calls[0].function.arguments)["euros"]
    assert euros <= 500


@CASES.append
def bound_broken_after_a_tool_gave_cents(_):
    refund(12_900, 6_450)


@CASES.append
def bound_broken_after_a_sound_result(_):
    refund(129, 6_450)


@CASES.append
def loop_given_up_on_one_line(api):
    converse(api, *[ask()] * 6)
    if api: raise RuntimeError("no answer came")  # noqa: E701  # fmt: skip


@CASES.append
def key_of_a_call_that_failed(_):
    @agentlog.tool
    def forecast(city):
        if city == "Bergen":
            raise ConnectionError("the feed is down")
        return {"city": city, "high": 11}

    found = {}
    for city in ("Tromso", "Bergen", "Oslo"):
        with contextlib.suppress(ConnectionError):
            found[city] = forecast(city)
    print(found["Bergen"])


@CASES.append
def choice_that_an_enum_lacks(_):
    mood = enum.Enum("Mood", {"GOOD": "positive", "BAD": "negative"})
    mood(reply_to("Answer positive, negative or neutral: it came on Tuesday.", "neutral"))


@CASES.append
def key_sought_in_an_empty_dict(_):
    album, counts = json.loads(reply_to("Give its genre as JSON.", '{"genre": "jazz"}')), {}
    counts[album["genre"]] += 1


@CASES.append
def path_that_the_program_gave(_):
    agentlog.tool("load")(lambda path: path.read_text())(pathlib.Path("prices.csv"))


@CASES.append
def path_that_the_tool_made(_):
    agentlog.tool("load")(lambda name: pathlib.Path(f"{name}.cvs").read_text())("prices")


@CASES.append
def json_that_the_program_broke(_):
    raw = reply_to("Give the shop as JSON.", """{"shop": "Bob's Bikes"}""")
    json.loads(raw.replace("'", '"'))


@CASES.append
def null_for_a_text_that_the_program_cut(_):
    invoice = agentlog.tool("read")(lambda: "Invoice 88 from Harbour Supplies, Bristol. Total due: 96.40")()
    read = json.loads(reply_to(f"Give the total as JSON.\n{invoice[:40]}", '{"total": null}'))
    print(read["total"] * 1.2)


def extract(kind, prompt="Extract the lead."):
    schema = {"type": "object", "properties": {"email": {"type": kind}}}
    form = {"type": "json_schema", "json_schema": {"name": "lead", "schema": schema}}
    reply = complete({"text": '{"name": "Ada", "email": null}'}, prompt, response_format=form)
    lead = json.loads(reply.choices[0].message.content)
    print(lead["email"].lower())


@CASES.append
def null_that_the_schema_allows(_):
    extract(["string", "null"])


@CASES.append
def null_that_the_prompt_asks_for(_):
    extract("string", "Extract the lead, and use null for what is missing.")


@CASES.append
def null_that_nothing_allows(_):
    extract("string")


@CASES.append
def json_with_other_keys(_):
    film = pydantic.create_model("Film", title=(str, ...))
    reply = reply_to("Name a film, as JSON.", '{"name": "Metropolis"}')
    film.model_validate_json(reply)


@CASES.append
def prose_of_a_tool_passed_on_as_the_answer(api):
    policy = "Refunds take five days in most cases, and a little longer if the card has expired."
    search, found = agentlog.tool("lookup")(lambda customer: policy), []
    converse(api, ask(), tool=lambda customer: found.append(search(customer)) or found[0])
    json.loads(found[0])


def clean_up_after(download):
    job = agentlog.tool("get_job")(lambda: {"id": "J-5512", "url": "reports/5512"})()
    try:
        agentlog.tool("download")(download)(job["url"])
    finally:
        print(job["path"])


@CASES.append
def clean_up_that_fails_after_a_failed_call(_):
    clean_up_after(lambda url: 1 / 0)


@CASES.append
def clean_up_that_fails_by_itself(_):
    clean_up_after(str.upper)


@CASES.append
def key_that_the_program_took_out(_):
    prompt = agentlog.tool("load")(lambda: {"template": "Greet the guest", "temperature": 0.25})()
    for _ in range(2):
        prompt.pop("template")


@CASES.append
def chunk_without_text(_):
    said = ""
    for chunk in complete({"text": "Autumn leaves fall."}, stream=True):
        said += chunk.choices[0].delta.content


@CASES.append
def chunk_without_choices(_):
    for chunk in complete({"text": "Leaves fall."}, stream=True, stream_options={"include_usage": True}):
        print(chunk.choices[0].delta.content)


@CASES.append
def typed_answer_that_is_read_as_a_dict(_):
    kind = pydantic.create_model("Plan", queries=list[str])
    plan = kind.model_validate_json(reply_to("Plan it, as JSON.", '{"queries": ["panel lifetime"]}'))
    print(plan["queries"])


@CASES.append
def reply_in_a_list_that_is_too_long(_):
    history = ["Hi", reply_to("Greet me.", "Good morning to you."), "Hi"]
    assert len(history) == 2


@CASES.append
def number_in_the_range_that_the_prompt_gives(_):
    schema = {"type": "object", "properties": {"score": {"type": "number", "maximum": 1}}}
    tools = [{"type": "function", "function": {"name": "rate", "parameters": schema}}]
    reply = complete(ask({"score": 90}, "rate"), "Rate it from 0 to 100.", tools=tools)
    score = json.loads(reply.choices[0].message.tool_calls[0].function.arguments)["score"]
    assert score <= 1


def read_or_go_on(name):
    with contextlib.suppress(FileNotFoundError):
        agentlog.tool(name)(lambda word: pathlib.Path(f"{word}.txt").read_text())("hello")


@CASES.append
def miss_of_a_cache(_):
    read_or_go_on("read_cache")


@CASES.append
def miss_of_a_glossary(_):
    read_or_go_on("read_glossary")


@CASES.append
def first_row_of_a_loop(_):
    rows = []
    for number, said in ((101, "refund"), (102, "invoice")):
        label = reply_to(f"Label ticket {number}.", said)
        rows.append({"id": number, "urgent": label == "refund"})
    for row in rows:
        print(row["priority"])


@CASES.append
def answer_forced_after_an_error(api):
    told = "Error:\nImport of csv is not allowed. Now give your final answer."
    history = [{"role": "user", "content": "Count the rows."}, {"role": "assistant", "content": "import csv"}]
    turn = {"x-turn": json.dumps({"text": "The rows could not be counted."})}
    int(api.send(turn, "Answer with a number.", [*history, {"role": "user", "content": told}])[1])


@CASES.append
def offered_tool_without_a_function(api):
    said, _, _ = api.send({"x-turn": json.dumps(ask())}, None, [{"role": "user", "content": "What is owed?"}])
    functions = {"pay": print}
    functions[said[0]["tool_calls"][0]["function"]["name"]]()


@CASES.append
def job_that_stays_running(api):
    converse(api, *[ask()] * 5, tool=agentlog.tool("lookup")(lambda customer: {"status": "running"}))
    raise RuntimeError("max turns exceeded")


@CASES.append
def loop_that_tool_choice_forced(_):
    messages, tools = (
        [{"role": "user", "content": "Hi"}],
        [{"type": "function", "function": {"name": "lookup"}}],
    )
    for _ in range(5):
        said = complete(ask(), messages=messages, tools=tools, tool_choice="required").choices[0].message
        messages += [said, Chat().result(said.tool_calls[0].id, "12 euros")]
    raise RuntimeError("max turns exceeded")


def try_both(first, second):
    def unreachable(address):
        raise TimeoutError("read timed out")

    with contextlib.suppress(TimeoutError):
        agentlog.tool(first)(unreachable)("Unter den Linden 1")
    agentlog.tool(second)(lambda address: {"lat": 52.5})("Unter den Linden 1")


@CASES.append
def another_provider_answers(_):
    try_both("geocode_osm", "geocode_photon")


@CASES.append
def another_job_follows(_):
    try_both("order_refund", "order_summary")


@CASES.append
def search_that_ends_by_its_own_exception(_):
    class SolutionFound(Exception):
        pass

    @agentlog.tool
    def attempt(number):
        raise SolutionFound(number)

    with contextlib.suppress(SolutionFound):
        attempt(7)


@CASES.append
def room_kept_for_the_reply(_):
    recipe = agentlog.tool("get_recipe")(lambda: "Stir the pot well. " * 200)()
    complete({"status": 400, "message": TOO_LONG.format("900 and 8000")}, recipe, max_tokens=8000)


@CASES.append
def one_result_fills_the_window(_):
    recipe = agentlog.tool("get_recipe")(lambda: "Stir the pot well. " * 4_000)()
    complete({"status": 400, "message": TOO_LONG.format(14200)}, recipe, max_tokens=8192)


@CASES.append
def many_results_fill_the_window(api):
    page = agentlog.tool("lookup")(lambda customer: f"{customer} paid late. " * 300)
    asks = [ask({"customer": f"C-{number}"}) for number in range(8)]
    converse(api, *asks, {"status": 400, "message": TOO_LONG.format(9000)}, tool=page)


def retrieve_with(*batches):
    for model, count in batches:
        for number in range(count):
            OPENAI.embeddings.create(model=model, input=f"passage {number}", extra_headers={"x-turn": "{}"})
    json.loads(reply_to("What is the refund policy? Reply in JSON.", "You get a refund."))


@CASES.append
def two_indexes(_):
    retrieve_with(("embed-small", 12), ("embed-large", 5))


@CASES.append
def query_with_another_model(_):
    retrieve_with(("embed-small", 12), ("embed-large", 1))


run_all(CASES, [Chat])
