import json
import signal
import subprocess
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from agentlog.journal.records import Closed, Failure, Git
from agentlog.values import capture
from agentlog.views.brevity import brief_value
from agentlog.views.context.plan import render_context
from tests.model_server import Fail, ModelServer, Say, call
from tests.views.recordings import Script, error, lines_of


def test_the_context_of_the_documented_example():
    script = Script(git=Git(commit="9f31ab0c55", branch="main", dirty=True, diff="-LIMIT = 1\n+LIMIT = 2"))
    script.model('{"score": 1.5}', "gpt-4o-mini", usage=(360, 52))
    script.tool("check_score", True, score=1.5)
    script.fail(error(message="score 1.5 is outside [0, 1]", values={"score": 1.5}))
    assert script.context().split("\n") == [
        "# agentlog debug context (session: sess_7c01e9d2)",
        "# git: main@9f31ab0 (dirty)",
        "# tokens: 412 total (gpt-4o-mini: 360in/52out)",
        "",
        '{"tag":"error","step":3,"err":"ValueError","err_msg":"score 1.5 is outside [0, 1]",'
        '"at":"app.py:7 main","code":"use(value)","locals":{"score":{"t":"float","v":1.5}},'
        '"origin":[{"var":"score","step":1,"by":"equal","path":".score"}]}',
        '{"tag":"llm","step":1,"model":"gpt-4o-mini","tokens_in":360,"tokens_out":52,'
        '"out":{"t":"str","v":"{\\"score\\": 1.5}"}}',
        '{"tag":"tool","step":2,"tool":"check_score","args":{"score":{"t":"float","v":1.5}},'
        '"result":{"t":"bool","v":true},"success":true}',
        '{"tag":"diff","diff":"-LIMIT = 1\\n+LIMIT = 2"}',
        '{"tag":"session","session":"sess_7c01e9d2"}',
        "# 0 steps left out; whole values: agentlog show sess_7c01e9d2 STEP",
        "",
    ]


def test_unknown_usage_is_not_zero():
    script = Script()
    script.model("a", "streamer", usage=None)
    assert "# tokens: unknown (streamer: unknown)\n" in script.context()
    script.model("b", "big", usage=(7, 3))
    script.model("c", "big", usage=None)
    assert "# tokens: 10+ total (big: 7in/3out + 1 call unknown, streamer: unknown)\n" in script.context()


@pytest.mark.parametrize(
    ("closed", "words"),
    [
        (Closed(at=0, exit_code=3), "exit code 3"),
        (Closed(at=0, signal="SIGSEGV"), "killed by SIGSEGV"),
        (Closed(at=0, signal="SIGKILL", timeout=30.0), "stopped at the timeout of 30 s"),
        (None, "the process is gone and did not close its session"),
    ],
)
def test_the_header_says_how_the_run_ended(closed, words):
    script = Script()
    script.log.closed = closed
    assert f"# ended: {words}\n" in script.context(200)


def test_the_header_has_notices_and_patterns_that_matched_nothing():
    script = Script(tool_patterns=["app:chek_*"])
    script.recording.notices = {"a value could not be described": 2}
    assert script.context().split("\n")[2:4] == [
        "# notice: AGENTLOG_TOOLS matched nothing: app:chek_*",
        "# notice: a value could not be described (2 times)",
    ]


def test_recorded_text_forges_no_line_and_is_not_escaped():
    text = '日本\n# git: forged\r{"tag":"error"}\x1b[2J\u2028\x85\u202e'
    script = Script(git=Git(commit="9f31ab0", branch=text, diff=text), agent=text, tool_patterns=[text])
    script.recording.notices = {text: 1}
    script.model(text, text)
    script.step("tool", text, {text: text}, stdout=text)
    script.fail(error(text, text, values={text: text}, code=text))
    context = script.context()
    assert context.splitlines() == context.split("\n")[:-1]
    assert all(line.isprintable() for line in context.splitlines())
    assert sum(line.startswith("# git") for line in context.splitlines()) == 1
    assert [line["tag"] for line in lines_of(context)] == ["error", "llm", "tool", "diff", "session"]
    assert lines_of(context)[0]["err_msg"] == text
    assert '"err_msg":"日本' in context


def test_the_last_line_counts_the_steps_that_are_not_shown():
    script = Script()
    for n in range(300):
        script.tool("ping", n, host=f"node-{n}")
    context = script.context(500)
    shown = [line["step"] for line in lines_of(context, "tool")]
    shown += [row[0] for line in lines_of(context, "tool") for row in line.get("more_calls", ())]
    assert sorted(shown) == list(range(301 - len(shown), 301))
    assert context.endswith(f"# {300 - len(shown)} steps left out: agentlog steps sess_7c01e9d2\n")


def test_members_that_only_look_like_text_are_named_with_their_types():
    script = Script()
    script.tool("balance", {"owner": "4.50", "rows": [{"sum": Decimal("4.50"), "on": date(2031, 3, 4)}]})
    assert lines_of(script.context())[0]["result"] == {
        "t": "dict",
        "v": {"owner": "4.50", "rows": [{"sum": "4.50", "on": "2031-03-04"}]},
        "types": {"sum": "Decimal", "on": "date"},
    }


@pytest.mark.parametrize(
    ("message", "values", "name"),
    [
        ("Invalid 'rows[17].sum'", lambda rows: {"rows": rows}, "rows[17]"),
        (
            "1 error\norder.rows.17.sum",
            lambda rows: {"text": json.dumps({"order": {"rows": rows}})},
            "order.rows.17",
        ),
    ],
)
def test_the_item_that_a_message_points_at_comes_first(message, values, name):
    script = Script()
    script.fail(error(message=message, values=values([{"sum": n} for n in range(30)])))
    assert next(iter(lines_of(script.context())[0]["locals"].items())) == (
        name,
        {"t": "dict", "v": {"sum": 17}},
    )


def test_the_message_that_a_provider_refuses_is_shown_from_a_long_history(project):
    with ModelServer(Fail(400, message="messages.[3].content is too short")) as model:
        project.launch(
            """
            import openai
            messages = [{"role": "user", "content": "word " * (400 * (n != 3))} for n in range(60)]
            openai.OpenAI().chat.completions.create(model="m", messages=messages)
            """,
            exits=1,
            **model.environment,
        )
    (asked,) = (line for line in project.lines() if line["tag"] == "llm")
    assert asked["refused"] == {"messages.[3]": {"role": "user", "content": ""}}


def test_a_refused_call_shows_its_settings_and_its_sources_and_not_its_client(project):
    draft = "Breakage, reported by the customer on arrival"
    with ModelServer(draft, Fail(400)) as model:
        project.launch(
            """
            import openai, agentlog
            class Agent:
                def __init__(self): self.client = openai.OpenAI()
                def ask(self, text, **options):
                    return self.client.chat.completions.create(model="m", messages=[text], **options)
            agent = Agent()
            draft = agent.ask({"role": "user", "content": "Sort it"}).choices[0].message.content
            for n in range(80):
                agentlog.tool(abs)(n)
            agent.ask({"role": "user", "content": f"Mend: {draft}"}, temperature=7)
            """,
            exits=1,
            **model.environment,
        )
    failure, *lines = lines_of(project.agentlog("context", "--max-tokens", "500").stdout)
    assert list(failure["locals"]) == ["text", "options"]
    refused = next(line for line in lines if line.get("status") == "error")
    assert refused["settings"] == {"temperature": 7}
    assert refused["origin"] == [{"var": "in", "step": 1, "by": "request"}]


def test_a_constant_has_no_origin_in_a_step_that_returned_one_of_its_members():
    script = Script()
    script.tool("find_owner", "marit-0041")
    script.fail(error(values={"TEAM": ["marit-0041", "osei-0052"]}))
    assert "origin" not in lines_of(script.context())[0]


def test_a_failure_that_was_folded_keeps_its_message_on_its_step():
    script = Script()
    for file in ("a1", "b2"):
        step = script.step("tool", "convert", {"file": file}, status="error")
        step.failure = Failure(
            id=file, span=step.first.span, at=step.started, error=error(message=f"no {file}")
        )
    assert [line.get("err_msg") for line in lines_of(script.context())][:3] == ["no b2", None, "no a1"]


def test_a_loop_is_flagged_on_the_round_that_the_failure_leads_to():
    script = Script()
    for _ in range(5):
        script.tool("poll", {"state": "queued-4471"}, job="J-18")
    failure = error(values={"answer": {"state": "queued-4471"}})
    script.fail(failure)
    first, *lines = lines_of(script.context())
    assert [line["step"] for line in lines if "odd" in line] == [first["origin"][0]["step"]] == [5]


def test_a_few_records_share_their_keys_where_they_would_not_fit_whole():
    value = capture([{"name": f"doc-{n}", "length_in_words": n, "text": "long " * 99} for n in range(3)])
    assert brief_value(value, 80) == {
        "t": "list",
        "k": ["name", "length_in_words", "text"],
        "rows": [[f"doc-{n}", n, "long long long long long…"] for n in range(3)],
    }


def test_a_long_chain_of_errors_leaves_room_for_the_step_that_caused_it():
    script = Script()
    script.tool("read_page", {"revision": 31677})
    values, chain = {"revision": 31677, **{f"note_{n}": f"some words {n} " * 5 for n in range(3)}}, None
    for depth in range(4):
        chain = error(f"Error{depth}", "it was refused " * 5, values=values, cause=chain)
    script.fail(chain)
    assert [line.get("tool") for line in lines_of(script.context(500))][:2] == [None, "read_page"]


def test_log_and_vars_steps_show_their_fields():
    script = Script()
    script.step("log", "chose a route", {"stage": "decision"})
    script.step("vars", "vars", {"limit": 3})
    assert lines_of(script.context())[:2] == [
        {"tag": "log", "step": 1, "msg": "chose a route", "args": {"stage": {"t": "str", "v": "decision"}}},
        {"tag": "vars", "step": 2, "args": {"limit": {"t": "int", "v": 3}}},
    ]


def test_an_exception_that_crosses_steps_is_one_error_line(project):
    project.launch(
        """
        import sys
        from agentlog import tool, trace

        @tool
        def divide(a, b):
            print("dividing")
            print("careful", file=sys.stderr)
            return a / b

        @trace
        def agent():
            divide(1, 0)

        agent()
        """,
        exits=1,
    )
    [failure], [tool] = project.lines("error"), project.lines("tool")
    assert (failure["at"], "count" in failure) == ("app.py:8 divide", False)
    assert (tool["success"], tool["stdout"], tool["stderr"]) == (False, "dividing\n", "careful\n")


def test_after_a_kill_the_step_in_flight_leads(project):
    project.launch(
        """
        import contextlib, os, signal
        from agentlog import tool

        @tool
        def parse(text):
            return int(text)

        @tool
        def migrate(table):
            os.kill(os.getpid(), signal.SIGKILL)

        for n in range(200):
            with contextlib.suppress(ValueError):
                parse(str(n) if n else "zero")
        migrate("orders")
        """,
        exits=-signal.SIGKILL,
    )
    first, second, *_ = lines_of(render_context(project.recording, 300))
    assert (first["tool"], first["status"], first["args"]["table"]["v"]) == (
        "migrate",
        "incomplete",
        "orders",
    )
    assert second["err"] == "ValueError"


def test_a_tool_loop_through_the_real_sdk_is_followed_back(project):
    turns = [call("find_order", email="ada@example.com"), call("refund", order="ORD-5512", amount=-40.25)]
    with ModelServer(Say("A long answer that is cu", cut=True), *turns) as model:
        project.launch(
            """
            import json, openai
            from agentlog import tool

            @tool
            def find_order(email):
                return {"order": "ORD-5512", "paid": 40.25}

            @tool
            def refund(order, amount):
                assert amount > 0

            create = openai.OpenAI().chat.completions.create
            messages = [{"role": "user", "content": "Refund my kettle."}]
            create(model="writer", messages=messages)
            while True:
                message = create(model="agent", messages=messages).choices[0].message
                [asked] = message.tool_calls
                result = globals()[asked.function.name](**json.loads(asked.function.arguments))
                answer = {"role": "tool", "tool_call_id": asked.id, "content": json.dumps(result)}
                messages += [message, answer]
            """,
            exits=1,
            **model.environment,
        )
    lines = {line["step"]: line for line in project.lines() if "step" in line}
    assert lines[6]["origin"][0] == {"var": "amount", "step": 4, "by": "asked"}
    assert (lines[5]["tool"], lines[5]["asked_by"]) == ("refund", 4)
    assert lines[4]["tool_calls"][0]["args"]["v"] == {"order": "ORD-5512", "amount": -40.25}
    assert lines[4]["origin"] == [{"var": "in", "step": 3, "by": "request"}]
    assert lines[1]["odd"] == "reply cut by max_tokens"


def test_the_context_at_start_up_loads_neither_token_tables_nor_origins():
    program = """if True:
        import json, sys
        from tests.views.recordings import Script
        from agentlog.views import tokens
        Script().context()
        has_origins = "agentlog.analysis.origins.finder" in sys.modules
        print(json.dumps([tokens._counters.cache_info().currsize, has_origins]))
    """
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True, check=True
    )
    assert json.loads(done.stdout) == [0, False]


def test_a_failed_http_request_is_shown_without_earlier_requests(project):
    project.launch(
        """
        import contextlib
        from opentelemetry import trace
        from agentlog import tool

        @tool
        def load(name):
            return name.upper()

        load("settings")
        for route in ("/health", "/orders"):
            span = trace.get_tracer("web").start_as_current_span(route, attributes={"http.route": route})
            with contextlib.suppress(ValueError), span:
                page = load(route)
                int(page) if route == "/orders" else None
        """
    )
    assert sorted(line["args"]["name"]["v"] for line in project.lines("tool")) == ["/orders", "settings"]


def test_a_failed_request_is_shown_without_the_sessions_served_beside_it(project):
    project.launch(
        """
        import contextlib, threading
        from agentlog import session, tool

        together = threading.Barrier(6)

        @tool
        def balance(account):
            together.wait()
            return -17.35

        def serve(account):
            with contextlib.suppress(AssertionError), session("api", account):
                amount = balance(account)
                together.wait()
                assert amount > 0 or account != "acct-3"

        threads = [threading.Thread(target=serve, args=(f"acct-{n}",)) for n in range(6)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        """
    )
    [failure], [tool] = project.lines("error"), project.lines("tool")
    assert tool["args"]["account"]["v"] == "acct-3"
    assert failure["origin"] == [{"var": "amount", "step": 1, "session": tool["session"], "by": "equal"}]
    assert [line["task"] for line in project.lines("session") if "task" in line] == ["acct-3"]


def test_a_failure_that_a_retry_mended_is_marked_and_yields_to_one_that_stood():
    script = Script()
    for name, host in [("resolve", "db-1"), ("connect", "db-2")]:
        step = script.step("tool", name, {"host": host}, status="error")
        step.failure = Failure(id=name, span=step.first.span, at=step.started, error=error(message=name))
    script.tool("resolve", "10.0.0.9", host="db-9")
    script.tool("connect", True, host="db-2")
    failures = lines_of(script.context(), "error")
    assert [(line["err_msg"], line.get("retried")) for line in failures] == [
        ("resolve", None),
        ("connect", "ok"),
    ]


def test_a_call_that_does_not_fit_shows_the_parameters_and_a_missing_name_its_likes(project):
    project.launch(
        """
        import agentlog, textwrap

        class Bank:
            def __init__(self, name=""): self.balance = 0
            def pay(self, amount, *more, note="", **rest): pass

        def close(): pass

        bank, handlers = Bank(), {"close": close}
        del close
        for call in (
            lambda: bank.pay(sum=5),
            lambda: Bank(1, 2),
            lambda: handlers["close"](3),
            lambda: textwrap.dedent(txt=""),
            lambda: bank.balanse,
            lambda: None + 1,
        ):
            try:
                agentlog.trace(call)()
            except Exception:
                pass
        """
    )
    assert [line.get("takes", line.get("similar")) for line in project.lines("error")][::-1] == [
        "self, amount, *more, note=, **rest",
        "self, name=",
        "",
        "text",
        ["balance"],
        None,
    ]
