"""Failures as code of several modules has them: behind decorators, in generators, and as values in a list."""

import json
import textwrap

import pytest

from agentlog.views.context.plan import render_context
from agentlog.views.why import why, why_text
from tests.model_server import Fail, ModelServer, call
from tests.views.recordings import lines_of

ASK = """
import agentlog, asyncio, dataclasses, json, openai

def ask(text, **request):
    messages = [{"role": "user", "content": text}]
    return openai.OpenAI().chat.completions.create(model="m", messages=messages, **request)
"""


def crash(project, program, *turns):
    with ModelServer(*turns) as model:
        project.launch(ASK + textwrap.dedent(program), exits=1, **model.environment)
    return project.lines("error")[0]


@pytest.mark.slow
@pytest.mark.parametrize("library", ["httpx", "requests"])
@pytest.mark.parametrize(
    ("reason", "secret", "is_shown"),
    [
        ("country is required, for {}", "sk-proj-Vx7kQ2mLp9zRt4Wb8nHs3Jd6FyG1aC5e", True),
        ("Invalid value '{}' for field password", "plum-otter-9184", False),
        ('Warning: no form<br><input value="{}">', "plum-otter-9184", False),
    ],
)
def test_the_body_of_a_refused_request_is_shown_without_secrets(project, library, reason, secret, is_shown):
    project.write("reason.txt", reason.format(secret))
    program = f"""
        import http.server, threading, {library}

        class Refusing(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(422)
                self.end_headers()
                self.wfile.write(open("reason.txt", "rb").read())

        server = http.server.HTTPServer(("127.0.0.1", 0), Refusing)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        {library}.get(f"http://127.0.0.1:{{server.server_port}}").raise_for_status()
    """
    error = crash(project, program)
    body = error.get("locals", {}).get("error.response.body", {}).get("v", "")
    assert body.startswith(reason[:7]) == is_shown
    assert "mozilla" not in error["err_msg"]
    assert secret.encode() not in project.stored_bytes()


def test_the_body_that_a_models_error_quotes_is_not_shown_again(project):
    error = crash(project, "ask('Hello')", Fail(400, "The model is retired."))
    assert "retired" in error["err_msg"]
    assert "error.response.body" not in error.get("locals", {})


@pytest.mark.parametrize("use", ['[each["title"] for each in sections]', '" ".join(sections[1:])'])
def test_an_exception_that_is_used_as_a_value_is_the_cause(project, use):
    program = f"""
        async def section(topic):
            text = ask(topic).choices[0].message.content
            title, body = text.split(": ")
            return {{"title": title}}

        async def main():
            sections = await asyncio.gather(section("tides"), section("winds"), return_exceptions=True)
            return {use}

        asyncio.run(main())
    """
    error = crash(project, program, "Tides: two a day", "Mostly from the west")
    assert (error["err"], error["cause"]["err"]) == ("TypeError", "ValueError")
    assert error["cause"]["locals"]["text"]["v"] == "Mostly from the west"
    assert 2 in [origin["step"] for origin in error["origin"]]


GATHERED = """
    @agentlog.tool
    async def price(item):
        if item == "gin":
            raise ConnectionError("the price list is down")
        return {{"pence": 300}}

    async def main():
        for found in await asyncio.gather(price("tea"), price("gin"), return_exceptions=True):
            {}
            print(found["pence"])

    asyncio.run(main())
"""


def test_a_tools_failure_that_was_used_as_a_value_is_not_new_once_it_is_skipped(project):
    crash(project, GATHERED.format("pass"))
    project.launch(ASK + textwrap.dedent(GATHERED.format("if isinstance(found, Exception): continue")))
    said = project.agentlog("validate", "latest~1", "latest", exits=1).stdout
    assert said.startswith("CAUTION")
    assert "still fails: ConnectionError" in said


def test_tasks_that_fail_in_one_function_each_have_their_own_values(project):
    program = """
        async def parse(text):
            held = text + " and some words that make it long enough to be shared"
            return json.loads(held)

        async def main():
            async with asyncio.TaskGroup() as group:
                for text in ("refund", "delay"):
                    group.create_task(parse(text))

        asyncio.run(main())
    """
    members = crash(project, program)["members"]
    assert [member["locals"]["held"]["v"].split()[0] for member in members] == ["refund", "delay"]


def test_a_cause_keeps_its_message_if_its_wrappers_is_cut_there(project):
    program = """
        try:
            raise LookupError("region eu-NORTH-7 is missing from the table of regions and their quotas")
        except LookupError as error:
            raise RuntimeError(f"{'Deploying failed. ' * 40}{error}{' Ask for help.' * 40}") from error
    """
    crash(project, program)
    assert "eu-NORTH-7" in render_context(project.recording, 300)


FROM_A_FILE = 'pandas.read_csv("sums.csv")["sum"].astype(float)'
BATCH = """
    import pandas
    rows = [json.loads(ask(f"Ticket {{n}}").choices[0].message.content) for n in range(8)]
    table = pandas.DataFrame(rows)
    del rows
    {}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    ['pandas.to_datetime(table["on"])', 'table["sum"].astype(float)', 'pandas.to_numeric(table["sum"])'],
)
def test_a_cell_that_a_library_cannot_read_leads_to_the_reply_that_wrote_it(project, line):
    replies = [f'{{"on": "2031-03-0{n + 1}", "sum": {20.5 + n}}}' for n in range(8)]
    replies[3] = '{"on": "last Tuesday", "sum": "1,299.00"}'
    crash(project, BATCH.format(line), *replies)
    assert why(project.recording)["step"] == 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "on"),
    [('pandas.to_numeric(table["on"])', "Oslo Bern Graz Lyon Bath Cork Riga Pisa"), (FROM_A_FILE, "unknown")],
)
def test_a_cell_that_is_like_its_column_or_from_a_file_leads_to_no_reply(project, line, on):
    project.write("sums.csv", "sum\n3\nunknown\n")
    crash(project, BATCH.format(line), *(json.dumps({"on": word}) for word in (*on.split(), *"1234567")))
    assert why(project.recording)["step"] is None


@pytest.mark.slow
def test_a_reply_with_an_item_too_few_is_the_first_lead(project):
    program = """
        texts = [text for n in range(6) for text in json.loads(ask(f"Page {n}").choices[0].message.content)]
        __import__("pandas").DataFrame(index=range(18)).assign(german=texts)
    """
    replies = [json.dumps([f"Zeile {n}.{line}" for line in range(3 - (n == 2))]) for n in range(6)]
    crash(project, program, *replies)
    verdict = why(project.recording)
    assert 3 in (verdict["step"], *(lead["step"] for lead in verdict["leads"][:1])), why_text(verdict)


def test_the_one_query_whose_only_cell_is_null_stands_out(project):
    program = """
        query = agentlog.tool(lambda n: [[None if n == 1 else 40.5 * n + 7]])
        print([f"{total:.2f}" for total in [query(n)[0][0] for n in range(5)]])
    """
    crash(project, program)
    assert [line["step"] for line in project.lines("tool") if "odd" in line] == [2]


def test_an_object_among_dicts_keeps_its_class_where_the_error_names_it(project):
    program = """
        messages = [{"role": "user", "content": f"Question {n}"} for n in range(9)]
        messages.insert(6, ask("Hello").choices[0].message)
        json.dumps(messages)
    """
    odd = crash(project, program, "Hi")["locals"]["messages"]["odd"]
    assert (odd["i"], odd["t"]) == (6, "ChatCompletionMessage")


def test_no_record_is_singled_out_where_the_line_may_have_skipped_it(project):
    program = """
        rows = [{"total": None if n in (2, 25) else n, "paid": n != 2} for n in range(30)]
        sum(row["total"] for row in rows if row["paid"])
    """
    assert "rows[2]" not in crash(project, program)["locals"]


CASES = """
import agentlog, pytest

@pytest.fixture(scope="module")
def labels():
    label = agentlog.tool(lambda text: {"label": {"Where is it?": "shipping"}.get(text, "Shipping")})
    return {text: label(text)["label"] for text in ("Where is it?", "It was lost")}

@pytest.mark.parametrize(("text", "want"), [("Where is it?", "shipping"), ("It was lost", "shipping")])
def test_label(labels, text, want):
    assert labels[text] == want
"""


@pytest.mark.slow
def test_a_tests_parameter_is_not_from_another_cases_result(project):
    project.write("test_labels.py", CASES)
    project.agentlog("run", "--", "python", "-m", "pytest", "--agentlog", "-p", "no:cacheprovider", exits=1)
    assert [origin["var"] for origin in project.lines("error")[0]["origin"]] == ["labels[text]"]


def test_the_record_that_a_sum_failed_on_is_shown_and_traced(project):
    program = """
        Job = dataclasses.make_dataclass("Job", ["id", "estimate"])
        done = [Job(f"T-{n}", json.loads(ask(f"Job {n}?").choices[0].message.content)) for n in range(8)]
        sum(job.estimate["minutes"] for job in done)
    """
    replies = [f'{{"minutes": {each}}}' for each in (44, 9, 31, 12, 57, '"15-20"', 23, 38)]
    error = crash(project, program, *replies)
    assert error["locals"]["done[5]"] == {"t": "Job", "v": {"id": "T-5", "estimate": {"minutes": "15-20"}}}
    assert why(project.recording)["step"] == 6


def test_a_null_in_a_field_that_the_sum_does_not_read_is_not_blamed(project):
    program = """
        @agentlog.tool
        def job(n):
            return {"id": f"T-{n}", "plan": {"minutes": None if n == 16 else 9 + n}, "note": n != 2 or None}

        jobs = [job(n) for n in range(20)]
        sum(each["plan"]["minutes"] for each in jobs)
    """
    crash(project, program)
    assert why(project.recording)["step"] == 17


def test_a_stream_that_a_crash_of_its_reader_closed_is_not_said_to_have_been_cut(project):
    program = """
        def rows(text=""):
            with ask("List the costs.", stream=True) as stream:
                for chunk in stream:
                    text += (chunk.choices and chunk.choices[0].delta.content) or ""
                    while "\\n" in text:
                        line, text = text.split("\\n", 1)
                        yield json.loads(line)

        for row in rows():
            print(row["amount"])
    """
    crash(project, program, '{"item": "rope", "cost": 29.5}\n' + '{"item": "tent", "amount": 12.5}\n' * 40)
    verdict = why(project.recording)
    assert (verdict["step"], verdict["kind"]) == (1, "value_rejected"), why_text(verdict)


MONEY = """
import functools

def timed(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper

@timed
def to_pence(amount, order_id):
    return int(float(amount) * 100)
"""

PLAIN_TOOLS = """
    from money import to_pence

    def get_order(order_id):
        return {"carrier": "Parcelforce", "notes": "Left with a neighbour at number nine. " * 9}

    def refund(order_id, amount):
        return to_pence(amount, order_id)

    messages = [{"role": "system", "content": "Be kind and brief. " * 200}, {"role": "user", "content": "Hi"}]
    while True:
        reply = openai.OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message
        (asked,) = reply.tool_calls
        result = globals()[asked.function.name](**json.loads(asked.function.arguments))
        messages += [reply.to_dict(), {"role": "tool", "tool_call_id": asked.id, "content": str(result)}]
"""


@pytest.fixture
def refund(project):
    project.write("money.py", MONEY)
    turns = call("get_order", order_id="ORD-58213"), call("refund", order_id="ORD-58213", amount="£129.99")
    return crash(project, PLAIN_TOOLS, *turns)


def test_a_plain_tools_values_are_from_the_turn_that_asked_for_it(refund):
    links = {origin["var"]: origin["step"] for origin in refund["origin"]}
    assert (links["amount"], links["order_id"]) == (3, 3)
    assert "result" not in links, "it is what the failing statement was about to replace"


def test_a_small_page_has_the_caller_in_another_file_and_no_wrapper(project, refund):
    assert [caller["at"].split()[1] for caller in refund["callers"]] == ["refund", "<module>"]
    (error,) = lines_of(render_context(project.recording, 300), "error")
    assert error["callers"][0]["at"].endswith(" refund")


@pytest.mark.usefixtures("refund")
def test_a_result_comes_before_the_call_that_read_it(project):
    assert [one["step"] for one in why(project.recording)["evidence"]] == [1, 2, 3]


def test_a_call_that_fails_alike_in_each_turn_is_found_once(project):
    program = """
        @agentlog.tool
        def address(order):
            raise ValueError(f"{order} is not a valid order")

        messages = [{"role": "user", "content": "Where to?"}]
        for _ in range(3):
            reply = openai.OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message
            try:
                address(**json.loads(reply.tool_calls[0].function.arguments))
            except ValueError as error:
                told = {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": str(error)}
            messages += [reply.to_dict(), told]
        raise RuntimeError("gave up after 3 turns")
    """
    crash(project, program, *[call("address", order="ORD-7")] * 3)
    verdict = why(project.recording)
    reasons = [one["reason"] for one in (verdict, *verdict["also"])]
    assert sum("is not a valid order" in reason for reason in reasons) == 1, why_text(verdict)


@pytest.mark.parametrize(
    ("system", "fault"),
    [("Route to billing, technical or shipping.", "undetermined"), ("Route it. Shipping is free.", "model")],
)
def test_a_choice_that_the_prompt_lists_is_not_the_models_fault(project, system, fault):
    program = f"""
        QUEUES = dict(billing=1, technical=2, delivery=3)
        schema = dict(type="object", properties=dict(queue=dict(enum=[*QUEUES])))
        reply = openai.OpenAI().chat.completions.create(
            model="m",
            messages=[dict(role="system", content={system!r}), dict(role="user", content="Where is it?")],
            tools=[dict(type="function", function=dict(name="route", parameters=schema))],
        )
        queue = json.loads(reply.choices[0].message.tool_calls[0].function.arguments)["queue"]
        QUEUES[queue]
    """
    crash(project, program, call("route", queue="shipping"))
    assert why(project.recording)["fault"] == fault
