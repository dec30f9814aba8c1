"""The context and `why` on runs whose nearest step is not the one that went wrong."""

import json
import os

import pytest

from agentlog.analysis.conversations import Conversations
from agentlog.journal.records import Error, Failure
from agentlog.views.context.plan import render_context
from agentlog.views.why import why, why_text
from benchmarks.evidence.verdicts import disagreements
from tests.views import investigating
from tests.views.recordings import Script, error, lines_of

# The fault, the name of the step that `why` names, and what 700 tokens of context must hold.
EXPECTED = {
    "other_arguments": ("tool", "fetch", "the database is away"),
    "other_prompt": ("model", "m", "Sum up January."),
    "retried_then_crash": ("undetermined", None, "'large'"),
    "error_told_to_another_agent": ("tool", "lookup", "'quantity'"),
    "cents_halved": ("undetermined", None, '"total":12950'),
    "outlier_in_observations": ("undetermined", "m", "13725"),
    "two_locals_named_data": ("undetermined", None, "17.25 EUR"),
    "german_number": ("tool", "get_order", "1.299,50"),
    "another_way_worked": ("undetermined", None, "12.50"),
    "arguments_that_the_model_wrote": ("undetermined", "m", '"asked_by"'),
    "arguments_that_a_hook_changed": ("undetermined", None, "c-1002"),
    "apology_for_refused_arguments": ("undetermined", "lookup", "not in the index"),
    "refusal_after_other_calls": ("undetermined", None, "1035 is over"),
    "refused_after_a_failed_tool": ("undetermined", None, "top_k"),
    "window_overflow": ("harness", "lookup", "lookup added 114,000 characters"),
    "overflow_by_an_unwrapped_tool": ("harness", "lookup", "lookup added"),
    "overflow_two_turns_later": ("harness", "lookup", "lookup added 72,000 characters"),
    "apology_after_an_unrelated_tool": ("tool", "get_rate", "1,08"),
    "short_observation": ("undetermined", None, "42195"),
    "overflow_by_rows": ("harness", "lookup", "lookup added"),
    "apology_for_another_reason": ("undetermined", None, "1,08"),
    "apology_in_final_answers": ("tool", "lookup", "'price'"),
    "wrong_column": ("undetermined", None, "Alice"),
    "none_of_the_programs_own": ("undetermined", None, "found.group()"),
    "given_up_after_an_inner_failure": ("tool", "get_stock", "'quantity'"),
    "one_cell_of_a_table": ("tool", "get_rows", '"part":{"total":"1.299,50"}'),
    "text_that_a_code_agent_could_not_read": ("undetermined", "get_order", "3.100,75"),
    "validator_of_a_tools_argument": ("undetermined", "lookup", "Customer.is_known"),
    "other_embedding_size": ("harness", "embed", "4 dimensions, after 30 calls with 8"),
    "other_embedding_model": ("harness", "embed-large", "after 30 calls with embed-small"),
    "embedding_after_the_answer": ("model", "m", "It is 30 days."),
    "answer_despite_a_side_tool": ("undetermined", None, "1234.5 euros"),
    "braces_that_name_keys": ("undetermined", "m", "refund"),
    "wrong_field_of_a_record": ("undetermined", None, "USD"),
    "wrong_format_for_a_date": ("undetermined", None, "14 Mar"),
    "outage_of_an_unwrapped_tool": ("tool", "lookup", "connection refused"),
    "typed_answer_that_was_repaired": ("undetermined", None, '"step":3,"by":"equal"'),
    "apology_through_a_final_tool": ("tool", "get_temp", "'c'"),
    "action_that_was_written_as_text": ("tool", "get_price", "'price'"),
    "validator_that_fails_in_a_library": ("undetermined", None, "Invoice.is_a_date"),
    "json_that_the_program_cut": ("undetermined", None, "qty"),
    "cut_reply_that_was_continued": ("undetermined", None, "strip"),
    "fallback_whose_answer_is_dropped": ("undetermined", None, "upper"),
    "cache_miss_that_is_used": ("undetermined", None, "cache_get"),
    "page_that_names_itself_as_the_next": ("undetermined", "lookup", "next_page"),
    "closing_word_that_was_asked_for": ("undetermined", None, "TERMINATE"),
    "json_that_was_forbidden": ("undetermined", None, "never JSON"),
    "quotes_of_the_example": ("undetermined", None, "label"),
    "tool_that_only_the_prompt_has": ("undetermined", "m", "search_web"),
    "zero_that_the_model_wrote": ("undetermined", None, "token_limit"),
    "numeric_field_named_like_a_text": ("tool", "get_room", "N/A"),
    "typed_answer_that_is_always_refused": ("undetermined", None, "Customer.is_new"),
    "value_from_a_sibling": ("tool", "plan_trip", "19.11.2031"),
    "fenced_reply": ("model", "m", "```json"),
    "invented_key": ("undetermined", "m", "Billing"),
    "wrapped_failure": ("tool", "fetch", "the database is away"),
    "outlier_of_a_code_agent": ("undetermined", None, "13725"),
    "failure_in_a_managed_code_agent": ("tool", "stock_level", "'quantity'"),
    "outlier_in_a_total": ("tool", "invoice_total", '"by":"total"'),
    "amount_of_a_code_agent": ("undetermined", None, '"total":12950'),
    "exception_as_a_value": ("tool", "fetch", "the database is away"),
    "nothing_found": ("undetermined", "search", '"v":[]'),
    "refused_result": ("harness", "m", "messages[3]"),
    "refused_null": ("undetermined", "lookup", "got null"),
    "refused_setting": ("harness", "m", "Unknown parameter"),
    "empty_reply_sent_back": ("model", "m", "must have content"),
    "call_as_text": ("model", "m", "so no tool ran"),
    "answer_after_an_error": ("tool", "lookup", "no access"),
    "date_in_a_result": ("undetermined", "lookup", "2031-01-02"),
    "one_page_of_many": ("undetermined", None, "Please sign in"),
    "in_a_task_group": ("undetermined", "search", '"wrapped_in":"ExceptionGroup"'),
    "thread_of_the_provider": ("undetermined", None, "12 euros"),
    "polling": ("undetermined", "poll", "6 times in a row"),
    "no_arguments_after_a_good_call": ("undetermined", None, '"step":3,"by":"id"'),
    "one_reply_of_several": ("undetermined", "m", '"step":2,"by":"id"'),
    "required_call_left_out": ("undetermined", None, "tool_choice required a tool call"),
    "invented_number": ("undetermined", None, "'12'"),
    "exception_as_its_repr": ("tool", "find", "plan limit reached"),
    "asked_again_after_each_error": ("undetermined", "lookup", "no responders"),
    "validator_told_to_the_model": ("undetermined", None, "%Y-%d-%m"),
    "result_in_an_inline_prompt": ("model", "m", "```json"),
    "argument_of_an_inline_tool": ("tool", "get_price", "$24.00"),
    "empty_reply_after_another": ("model", "writer", '"step":2,"by":"rare"'),
    "text_among_three_prices": ("tool", "get_price", "str in 1 of 3 calls"),
    "nan_in_a_mean": ("tool", "read_sensor", "NaN"),
    "retries_used_up": ("tool", "charge", "no answer"),
    "null_that_was_allowed": ("undetermined", None, "null if"),
    "invented_id": ("model", "m", "ORD-55120"),
    "listed_id_that_is_not_found": ("undetermined", "get_order", "ORD-55087"),
    "apology_for_none": ("undetermined", None, "get_balance"),
    "apology_for_a_result_in_plain_words": ("undetermined", "lookup", "cannot be opened"),
    "no_answer_after_an_outage": ("undetermined", "lookup", "503"),
    "apology_for_a_sound_record": ("undetermined", None, "Sorry"),
    "words_after_a_record_without_the_number": ("undetermined", None, "maintenance"),
    "fence_that_was_asked_for": ("undetermined", None, "code block"),
    "fence_that_was_forbidden": ("model", "m", "code block"),
    "sql_that_the_model_wrote": ("undetermined", "m", "SELEC"),
    "validator_inside_the_call": ("undetermined", "m", "Contact.has_one_dot"),
    "file_in_another_encoding": ("undetermined", None, "UnicodeDecodeError"),
}

# Where no step is named: the first lead, and words of the reason for it.
LEADS = {
    "two_locals_named_data": ("get_price", "the error fits the value"),
    "outlier_of_a_code_agent": ("invoice_total", "its result is odd"),
    "no_arguments_after_a_good_call": ("m", "the error fits the value"),
    "required_call_left_out": ("m", "a fault of its own"),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = investigating.run(tmp_path_factory.mktemp("misleading"), "misleading.py")
    return lambda name: investigating.session(project, name if name == "booker" else f"{name}.Chat")


@pytest.mark.parametrize("name", EXPECTED)
def test_why_and_the_context_agree_on_the_right_answer(runs, name):
    fault, step, words = EXPECTED[name]
    verdict, context = why(runs(name)), render_context(runs(name), 700)

    assert (verdict["fault"], verdict.get("name")) == (fault, step), why_text(verdict)
    assert words in context, context
    assert disagreements(verdict, lines_of(render_context(runs(name), 4000))) == []


@pytest.mark.parametrize("name", LEADS)
def test_a_step_that_is_only_likely_is_the_first_lead_and_not_the_cause(runs, name):
    verdict = why(runs(name))
    lead, (step, words) = verdict["leads"][0], LEADS[name]

    assert (verdict["step"], lead["name"]) == (None, step), why_text(verdict)
    assert words in lead["text"]
    assert lead["step"] in [one["step"] for one in verdict["evidence"]]


def test_a_tool_that_fails_on_a_models_arguments_is_told_with_the_request(runs):
    verdict = why(runs("arguments_that_the_model_wrote"))
    assert "it wrote the arguments that lookup failed on at step 2" in verdict["reason"]
    assert ([one["name"] for one in verdict["evidence"]], verdict["leads"]) == (["m", "lookup"], [])


def test_arguments_that_were_changed_on_the_way_are_not_called_the_models(runs):
    assert (
        "given other arguments than the model wrote" in why(runs("arguments_that_a_hook_changed"))["reason"]
    )


def test_only_the_same_call_is_a_retry(runs):
    names = ("other_arguments", "other_prompt", "retried_then_crash")
    assert ['"retried"' in render_context(runs(name), 4000) for name in names] == [False, False, True]


def test_a_failure_that_a_retry_put_right_is_no_lead(runs):
    assert [lead["step"] for lead in why(runs("sound_value_after_retries"))["leads"]] == [3]


def test_a_models_response_does_not_come_from_a_tool(project, model):
    source = """
        import agentlog, openai
        @agentlog.tool
        def team_of(user):
            return "Nordics"
        team = team_of(4)
        messages = [{"role": "user", "content": f"How many work in {team}?"}]
        response = openai.OpenAI().chat.completions.create(model="m", messages=messages, stream=True)
        said = "".join(chunk.choices[0].delta.content or "" for chunk in response if chunk.choices)
        assert said.isdigit()
    """
    project.launch(source, exits=1, **model.environment)
    assert {one["step"] for one in project.lines("error")[0]["origin"] if one["var"] == "response"} == {2}


def test_the_none_that_stands_for_a_failed_call_is_not_traced_to_one_that_worked(project):
    source = """
        import agentlog
        title = agentlog.tool(lambda page: {"b": "Release notes"}[page], name="title")
        titles = {}
        for page in "ab":
            try:
                titles[page] = title(page)
            except KeyError:
                titles[page] = None
        print([one.upper() for one in titles.values()])
    """
    project.launch(source, exits=1)
    assert "`one` came from" not in project.agentlog("why").stdout


@pytest.mark.parametrize(
    ("second", "is_a_retry"), [("first", True), ("Mailbox('bob')", True), ("Mailbox('eve')", False)]
)
def test_a_method_is_retried_only_on_its_object_or_one_made_alike(project, second, is_a_retry):
    source = f"""
        import agentlog, contextlib, uuid
        outages = [False, True]
        class Mailbox:
            def __init__(self, user):
                self.user, self.tries, self.connection = user, 0, uuid.uuid4().hex
            @agentlog.tool
            def sync(self):
                self.tries += 1
                if outages.pop():
                    raise ConnectionError("refused")
        first = Mailbox("bob")
        with contextlib.suppress(ConnectionError):
            first.sync()
        {second}.sync()
    """
    project.launch(source)
    assert (why(investigating.session(project, "latest"))["symptom"] is None) == is_a_retry


def test_a_value_is_traced_to_a_process_that_runs_beside_the_one_that_fails(project):
    source = """
        import agentlog, multiprocessing
        context = multiprocessing.get_context("fork")
        items, done = context.Queue(), context.Event()
        def produce():
            items.put(agentlog.tool(lambda: {"price": "call us"}, name="scrape")())
            done.wait()
        def consume():
            item = items.get()
            float(item["price"])
        producer, consumer = (context.Process(target=one) for one in (produce, consume))
        producer.start(), consumer.start(), consumer.join(), done.set(), producer.join()
    """
    project.launch(source)
    assert why(investigating.session(project, "latest"))["name"] == "scrape"


def test_a_graphs_earlier_round_of_parallel_nodes_stays_on_the_trail(project):
    source = """
        import agentlog, operator, threading
        from typing import Annotated, TypedDict
        from langgraph.graph import StateGraph
        from langgraph.types import Send
        together = threading.Barrier(2)
        read = agentlog.tool(lambda day: f"7,5 h on day {day}", name="read")
        def work(task):
            if "hours" in task:
                return float(task["hours"][0])
            together.wait()
            return {"hours": [read(task["day"])]}
        graph = StateGraph(TypedDict("State", {"hours": Annotated[list, operator.add]}))
        graph.add_node("work", work).add_node("join", lambda state: {})
        graph.add_edge("work", "join").add_edge("join", "work")
        graph.set_conditional_entry_point(lambda _: [Send("work", {"day": day}) for day in (1, 2)])
        graph.compile().invoke({"hours": []})
    """
    project.launch(source, exits=1)
    assert why(investigating.session(project, "latest"))["name"] == "read"


def test_an_object_that_a_library_made_of_a_reply_is_traced_to_the_model_and_not_its_input(project, model):
    source = """
        import agentlog, openai, types
        @agentlog.tool
        def search():
            return "Refunds take 30 days."
        def predict(context):
            said = openai.OpenAI().responses.create(model="m", input=context).output_text
            return types.SimpleNamespace(said=[said])
        library = types.SimpleNamespace(predict=predict)
        prediction = library.predict(search())
        assert not prediction
    """
    project.launch(source, exits=1, **model.environment)
    assert [one["step"] for one in project.lines("error")[0]["origin"]] == [2]


def test_an_origin_in_another_frame_names_it(runs):
    [line] = lines_of(render_context(runs("two_locals_named_data"), 4000), "error")
    assert [(one["step"], one.get("frame")) for one in line["origin"] if one["var"] == "data"] == [
        (2, None),
        (1, "two_locals_named_data"),
    ]


def test_why_names_the_frame_of_a_callers_variable(project):
    source = """
        import agentlog
        def total(data):
            return data["price"]
        def main():
            data = agentlog.tool(lambda: {"shop": "Nordkapp", "open": True}, name="shop")()
            total({"cost": 3}) if data else None
        main()
    """
    project.launch(source, exits=1)
    assert "main's `data` came from here" in project.agentlog("why").stdout


def test_a_child_session_finds_its_origin_in_a_sibling(runs):
    assert why(runs("booker"))["name"] == "plan_trip"
    assert [line["tool"] for line in lines_of(render_context(runs("booker"), 1000), "tool")] == ["plan_trip"]


def test_spare_room_goes_to_no_library_detail_and_no_repeat(runs):
    context = render_context(runs("fenced_reply"), 8000)
    assert not any(word in context for word in ("scan_once", "logprobs", '"t":"OpenAI"', '"audio":null'))
    assert len(lines_of(render_context(runs("wrapped_failure"), 8000), "error")) == 1
    assert render_context(runs("outlier_in_observations"), 8000).count("system: You are a careful") <= 1
    embeddings = lines_of(render_context(runs("other_embedding_model"), 8000), "llm")
    assert sorted(line["model"] for line in embeddings) == ["embed-large", "embed-small", "m"]


@pytest.mark.parametrize(
    ("ending", "said"), [({"signal": "SIGKILL"}, "killed by SIGKILL"), ({"exit_code": 1}, "exit code 1")]
)
def test_after_a_caught_error_the_ending_is_the_symptom(ending, said):
    script = Script()
    script.fail(error(), how="logged")
    for key, value in ending.items():
        setattr(script.log.closed, key, value)

    verdict = why(script.recording)
    assert (verdict["step"], verdict["symptom"]["error"]) == (None, said)


def test_a_script_that_a_tool_ran_is_no_symptom(project):
    project.write("repro.py", "print([][0])")
    source = """
        import agentlog, subprocess, sys
        bash = agentlog.tool(lambda name: subprocess.run([sys.executable, name]).returncode, name="bash")
        bash("repro.py")
    """
    project.launch(source)

    assert json.loads(project.agentlog("why", "--json").stdout)["symptom"] is None


def test_fix_does_not_patch_the_script_that_a_tool_ran(project):
    project.write("repro.py", "order = {'total': 1}\nprint(order['totl'])")
    source = """
        import agentlog, subprocess, sys
        bash = agentlog.tool(lambda name: subprocess.run([sys.executable, name]).returncode, name="bash")
        bash("repro.py")
        sys.exit("giving up")
    """
    project.launch(source, exits=1)

    assert "holds no crash" in project.run("agentlog", "fix").stderr


def test_each_view_says_that_a_module_has_been_edited_since_the_run(project):
    project.write("rates.py", "RATE = {'Rate': 2}")
    project.launch("from rates import RATE\nprint(RATE['rate'])", exits=1)
    os.utime(project.write("look_into_it.py", "import rates"), (2**32, 2**32))
    assert "edited" not in project.agentlog("fix").stderr
    assert "since" not in project.agentlog("context").stdout

    os.utime(project.write("rates.py", "RATE = {'rate': 2}"), (2**32, 2**32))
    assert "rates.py has been edited since the run" in project.agentlog("fix").stderr
    assert "rates.py was saved after this run" in project.agentlog("why").stdout
    assert "# saved since: rates.py" in project.agentlog("context").stdout


def test_a_failure_in_a_pool_is_shown_at_the_workers_frame_and_dated(project):
    source = """
        import multiprocessing
        def price(row):
            return row["cost"]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.map(price, [{"price": 1}])
    """
    project.launch(source, exits=1)

    assert [line["at"] for line in project.lines("error")] == ["app.py:3 price"]
    assert "at app.py:3 price" in project.agentlog("why").stdout
    assert "Look at app.py:3" in project.run("agentlog", "fix").stderr

    os.utime(project.write("app.py", "print('fixed')"), (2**32, 2**32))
    assert "The failing line, app.py:3, has changed since." in project.agentlog("why").stdout
    assert "# recorded: " in (context := project.agentlog("context").stdout)
    assert "# changed since: the failing line, app.py:3" in context


@pytest.mark.parametrize(
    ("edited", "has_changed"), [("print(1 / n) if n else 0", True), ("print( 1/n )  # mind the zero", False)]
)
def test_a_line_that_was_only_added_to_has_changed(project, edited, has_changed):
    project.launch("n = 0\nprint(1 / n)", exits=1)
    os.utime(project.write("app.py", f"n = 0\n{edited}\n"), (2**32, 2**32))
    assert ("has changed since" in project.agentlog("why").stdout) == has_changed


def test_a_line_has_changed_though_another_function_still_has_its_text(project):
    source = "def other(n):\n    return 1 / n\ndef share(n):\n    return {}\nshare(0)"
    project.launch(source.format("1 / n"), exits=1)
    os.utime(project.write("app.py", source.format("n and 1 / n")), (2**32, 2**32))
    assert "The failing line, app.py:4, has changed since." in project.agentlog("why").stdout


@pytest.mark.slow
@pytest.mark.parametrize("place", ["from work import price", "def price(row): return row['cost']"])
def test_a_failure_in_a_joblib_worker_is_shown_at_the_workers_frame(project, place):
    project.write("work.py", "def price(row): return row['cost']")
    call = "joblib.Parallel(n_jobs=2)([joblib.delayed(price)({'price': 1})])"
    project.launch(f"import joblib\n{place}\n{call}", exits=1)

    [line] = project.lines("error")
    assert line["at"] == ("work.py:1 price" if "import" in place else "app.py:2 price")
    assert ("row['cost']" in line["code"], line["locals"]["row"]["v"]) == (True, {"price": 1})


def test_a_value_that_another_process_left_in_a_file_has_its_origin(project):
    project.write(
        "plan.py",
        """
        import agentlog, json
        json.dump(agentlog.tool("get_plan")(lambda: {"tier": "platinum-x"})(), open("plan.json", "w"))
        """,
    )
    project.write("bill.py", "import json\nplan = json.load(open('plan.json'))\n{'gold': 5}[plan['tier']]")
    project.launch(
        "import subprocess, sys\nfor name in 'plan.py', 'bill.py':\n  subprocess.run([sys.executable, name])"
    )

    assert "`plan['tier']` came from here" in project.agentlog("why").stdout


def test_a_test_that_an_agent_runs_is_its_tools_result(project):
    project.write(
        "test_sum.py",
        "import agentlog, unittest\nclass Sum(unittest.TestCase):\n    def test(self): assert 0",
    )
    project.launch("""
        import agentlog, subprocess, sys
        agentlog.tool("bash")(lambda: subprocess.run([sys.executable, "-m", "unittest"]).returncode)()
    """)
    assert any(step.failure for step in project.steps)
    assert why(project.recording)["symptom"] is None


def test_a_tool_that_fails_in_a_pool_is_one_failure_with_the_crash(project):
    source = """
        import multiprocessing, agentlog
        @agentlog.tool
        def price(row):
            return row["cost"]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.map(price, [{"price": 1}])
    """
    project.launch(source, exits=1)
    assert [(line["at"], line.get("how")) for line in project.lines("error")] == [("app.py:4 price", None)]


@pytest.mark.parametrize(("tag", "message"), [("span", ""), ("tool", ""), ("span", "statement timeout")])
def test_a_span_with_only_a_status_is_named(tag, message):
    script, error = Script(), Error(type="Error", message=message)
    span = script.step(tag, "GET /pods", status="error", fields={"http.response.status_code": 500})
    span.failure = Failure(id="f", span=span.first.span, at=span.started, error=error)

    said = "GET /pods ended with status Error, http.response.status_code 500" + (message and f": {message}")
    assert why(script.recording)["symptom"]["error"] == said
    assert lines_of(script.context(), "error")[0]["err_msg"] == said


def test_a_404_that_fails_nothing_else_is_no_symptom():
    script = Script()
    span = script.step("span", "GET", status="error", fields={"http.status_code": 404})
    span.failure = Failure(id="f", span=span.first.span, at=span.started, error=Error(type="Error"))

    assert why(script.recording)["symptom"] is None


@pytest.mark.parametrize(("fields", "kinds"), [({}, ["loop"]), ({"arm": "edited"}, [])])
def test_the_samples_of_a_fork_are_no_loop(fields, kinds):
    script = Script()
    for _ in range(6):
        step = script.model("")
        step.answer.tool_calls, step.end.fields = [{"name": "lookup", "args": {"v": {"id": 7}}}], fields

    assert list(filter(None, [why(script.recording)["kind"]])) == kinds


def test_requests_share_the_messages_that_they_repeat(runs):
    talks = Conversations(runs("outlier_in_observations").steps)
    first, last = (talks.prompt(call).messages for call in (talks.calls[0], talks.calls[-1]))
    assert (len(first), len(last), first[0] is last[0]) == (2, 42, True)
