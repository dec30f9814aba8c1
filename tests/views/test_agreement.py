"""The views give one answer on what ended a run, what was retried, and whether anything failed."""

import json

import pytest

RATES = """
import agentlog, contextlib, os, sys, threading
outages = [False, True]

@agentlog.tool
def get_rates():
    if outages.pop():
        raise ConnectionError("rates down")

def bill():
    with contextlib.suppress(ConnectionError):
        get_rates()
"""
IN_SESSIONS = "for task in {}:\n    with agentlog.session('biller', task):\n        bill()"
IN_AGENTS = "for name in {}:\n    agentlog.trace(name=name)(bill)()"


def why(project):
    return json.loads(project.agentlog("why", "--json").stdout)


@pytest.mark.parametrize(
    ("rest", "is_a_retry"),
    [
        (IN_SESSIONS.format(["A-1", "A-2"]), False),
        (IN_SESSIONS.format(["A-1", "A-1"]), True),
        (IN_SESSIONS.format(["attempt 1", "attempt 2"]), True),
        (IN_AGENTS.format(["pricer", "auditor"]), False),
        (IN_AGENTS.format(["pricer", "pricer"]), True),
        (IN_AGENTS.format(["pricer"]) + "\nbill()", True),
    ],
)
def test_the_call_of_another_task_or_agent_is_no_retry(project, rest, is_a_retry):
    project.launch(RATES + rest)
    is_marked = '"retried":"ok"' in project.agentlog("context").stdout
    assert (is_marked, why(project)["symptom"] is None) == (is_a_retry, is_a_retry)


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ("bill()\nos.kill(os.getpid(), 9)", "killed by SIGKILL"),
        ("try: {}['amount']\nexcept KeyError: sys.exit(1)", "KeyError: 'amount'"),
        (
            "(one := threading.Thread(target=get_rates)).start()\none.join()\nos.kill(os.getpid(), 9)",
            "rates down",
        ),
    ],
)
def test_failures_and_why_start_from_the_same_ending(project, rest, said):
    project.write("app.py", RATES + rest)
    project.run("agentlog", "run", "--", "python", "app.py")
    assert said in why(project)["symptom"]["error"]
    assert said in project.agentlog("failures", "latest").stdout
    assert ("SIGKILL" in project.agentlog("why").stdout) == ("kill" in rest)


def test_the_outage_behind_an_agents_none_is_named_though_another_agent_got_through(project):
    agents = "@agentlog.trace\ndef pricer(): bill()\n@agentlog.trace\ndef auditor(): return [get_rates()]\n"
    project.launch(RATES + agents + "rates = pricer()\nauditor()\nrates['usd']", exits=1)
    assert why(project)["name"] == "get_rates"


def test_errors_that_passing_tests_expect_are_no_fault_in_any_view(project):
    source = """
        import agentlog, fastapi, fastapi.testclient, pytest
        parse, app = agentlog.tool("parse")(lambda text: int(text)), fastapi.FastAPI()
        app.get("/")(lambda text: parse(text))
        def test_refusal():
            with pytest.raises(ValueError):
                parse("x")
        def test_status():
            client = fastapi.testclient.TestClient(app, raise_server_exceptions=False)
            assert client.get("/?text=y").status_code == 500
        def test_later():
            parse("1"), pytest.skip("not yet")
    """
    project.write("test_parse.py", source)
    for _ in range(2):
        project.agentlog("run", "--", "python", "-m", "pytest", "--agentlog", "-p", "no:cacheprovider")

    verdict = why(project)
    assert (verdict["step"], verdict["symptom"], verdict["also"]) == (None, None, [])
    assert "test_refusal" in (flow := project.agentlog("flow").stdout)
    assert "ValueError" not in flow
    assert json.loads(project.agentlog("sessions", "--json").stdout.splitlines()[0])["status"] == "ok"
    assert project.agentlog("validate", "latest~1", "latest").stdout.startswith("SAFE")


def test_of_two_calls_that_fail_side_by_side_the_one_that_ended_the_run_is_named(project):
    source = """
        import agentlog, threading
        from concurrent.futures import ThreadPoolExecutor
        began, failed = threading.Event(), threading.Event()
        @agentlog.tool
        def load(name):
            if name == "a":
                began.set(), failed.wait()
                raise RuntimeError("bad header")
            raise FileNotFoundError("nothing there")
        with ThreadPoolExecutor() as pool:
            first = pool.submit(load, "a")
            began.wait(), pool.submit(load, "b").exception(), failed.set()
            first.result()
    """
    project.launch(source, exits=1)
    assert why(project)["step"] == 1


CHECKOUT = """
import agentlog
outages = [False, True]
order = agentlog.tool("get_order")(lambda: {{"total": 900, "paid": 19.99}})()

@agentlog.tool
def charge(cents):
    return {{"error": "no amount"}} if cents is None else {{"charged": hex(cents)}}

@agentlog.tool
def send_receipt():
    if outages.pop():
        raise ConnectionError("mail is down")

def retried(work):
    try:
        work()
    except ConnectionError:
        work()

{}
"""
CHECKED = "if order['total'] > order['paid']:\n    {}\ncharge(900)"


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        ("charge(5), send_receipt()", "retried(lambda: (charge(5), send_receipt()))", "new_call"),
        ("charge(5), send_receipt()", "charge(5), retried(send_receipt)", None),
        (
            "if order['paid'] < 20:\n    raise ValueError('too little')",
            "charge(round(max(order['paid'], 20)))",
            None,
        ),
        ("charge(order['amount'])", "charge(order.get('amount'))", "new_fault"),
        ("charge(order['paid'] * 100)", "charge(int(order['paid']))", "changed_input"),
        ("charge(order['paid'] * 100)", "charge(round(order['paid'] * 100))", None),
        (CHECKED.format("raise ValueError('too much')"), "charge(900)", "hidden_failure"),
        (
            CHECKED.format("raise ValueError('too much')"),
            CHECKED.format("print('too much')"),
            "hidden_failure",
        ),
        (CHECKED.format("raise ValueError('too much')"), CHECKED.format("order['total'] = 19"), None),
    ],
)
def test_a_crash_that_is_gone_does_not_excuse_what_the_new_run_does_wrong(project, before, after, rule):
    project.launch(CHECKOUT.format(before), exits=1)
    project.launch(CHECKOUT.format(after))
    said = project.agentlog("validate", "latest~1", "latest", "--json", exits=int(bool(rule))).stdout
    assert [one["rule"] for one in json.loads(said)["findings"]] == [rule] * bool(rule)


def test_what_a_test_expects_is_not_traced_to_the_result_that_holds_it(project):
    source = """
        import agentlog, pytest
        @pytest.mark.parametrize("want", ["negative"])
        def test_label(want):
            got = agentlog.tool("classify")(lambda: "It is negative, I think.")()
            assert got == want
    """
    project.write("test_label.py", source)
    project.agentlog("run", "--", "python", "-m", "pytest", "--agentlog", "-p", "no:cacheprovider", exits=1)
    assert [one["var"] for one in project.lines("error")[0]["origin"]] == ["got"]


def test_a_tests_own_failure_comes_before_that_of_its_teardown(project):
    source = """
        import pytest
        @pytest.fixture
        def thread():
            yield {}
            {}["thread_id"]
        def test_chat(thread):
            assert len(thread) == 2
    """
    project.write("test_chat.py", source)
    project.agentlog("run", "--", "python", "-m", "pytest", "--agentlog", "-p", "no:cacheprovider", exits=1)
    assert why(project)["symptom"]["error"].startswith("AssertionError")


@pytest.mark.parametrize(("ending", "failed"), [("{}['passed']", 2), ("assert not 'good enough'", 1)])
def test_failures_counts_a_crash_after_the_tasks_but_not_a_check_of_their_results(project, ending, failed):
    tasks = "for n in range(3):\n    with agentlog.session('qa', f'q{n}'): agentlog.outcome(n > 0)\n"
    project.launch(RATES + tasks + ending, exits=1)
    for session in ([], ["latest"]):
        assert project.agentlog("failures", *session).stdout.startswith(f"{failed} of ")


@pytest.mark.parametrize(
    "ending",
    [
        "raise click.ClickException(f'bad reply: {error}')",
        "click.get_current_context().exit(1)",
        "try: raise click.exceptions.Exit(1)\n                except RuntimeError: sys.exit(1)",
    ],
)
def test_the_error_for_which_a_click_command_exits_is_the_symptom(project, ending):
    source = f"""
        import click, sys
        @click.command()
        def main():
            try:
                int("high")
            except ValueError as error:
                {ending}
        main()
    """
    project.launch(source, exits=1)
    assert "invalid literal for int()" in why(project)["symptom"]["error"]


def test_an_exit_that_a_test_runner_caught_is_not_taken_for_a_later_one(project):
    source = """
        import click, click.testing, sys
        @click.command()
        def main():
            try:
                int("high")
            except ValueError:
                click.get_current_context().exit(1)
        click.testing.CliRunner().invoke(main)
        sys.exit(1)
    """
    project.launch(source, exits=1)
    assert why(project)["symptom"]["error"].startswith("exit code 1")


@pytest.mark.parametrize(
    ("error", "status"), [("KeyError", 404), ("Http404", 404), ("PermissionDenied", 403)]
)
def test_an_error_that_a_request_answers_with_its_status_is_no_fault(project, error, status):
    source = f"""
        import agentlog, flask
        app = flask.Flask("shop")
        @agentlog.tool
        def get_order(number):
            raise type("{error}", (Exception,), {{}})(number)
        @app.get("/<number>")
        def order(number):
            try:
                return get_order(number)
            except Exception:
                return "no such order", {status}
        app.test_client().get("/A-999").close()
    """
    project.launch(source)
    assert (why(project)["step"], len(project.recording.steps)) == (None, 1)


def test_a_streamed_body_that_breaks_off_fails_its_request_in_every_view(project):
    source = """
        import contextlib, flask
        app = flask.Flask("shop")
        app.get("/")(lambda: (str(1 / number) for number in (1, 0)))
        with contextlib.suppress(ZeroDivisionError), app.test_client().get("/") as answer:
            answer.text
    """
    project.launch(source)
    assert "ZeroDivisionError" in why(project)["symptom"]["error"]
    assert "1 of 1 failed" in project.agentlog("failures").stdout
    assert " error " in project.agentlog("sessions").stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("parameters", "first", "second", "is_a_retry"),
    [
        ("card_number, amount", "'4111111111111111', 9.5", "'5500005555555559', 9.5", False),
        ("access_token", "'ann-12345678'", "'bob-12345678'", False),
        ("row", "rows[0]", "rows[1]", False),
        ("order, api_key", "7, 'key-12345678'", "7, 'key-12345678'", True),
        ("db, order", "db, 7", "db, 7", True),
    ],
)
def test_calls_that_could_not_be_compared_are_no_retry(project, parameters, first, second, is_a_retry):
    source = f"""
        import agentlog, contextlib, sqlite3
        db, outages = sqlite3.connect(":memory:"), [False, True]
        rows = [memoryview(b"Ann"), memoryview(b"Bob")]
        @agentlog.tool
        def bill({parameters}):
            if outages.pop():
                raise ConnectionError("the bank is down")
        with contextlib.suppress(ConnectionError):
            bill({first})
        bill({second})
    """
    project.launch(source)
    verdict, is_marked = why(project), '"retried":"ok"' in project.agentlog("context").stdout
    assert (is_marked, verdict["step"], len(verdict["also"])) == (is_a_retry, None, int(not is_a_retry))


def test_fix_and_why_point_at_the_same_tool_and_why_says_when_its_file_was_saved(project):
    source = """
        import agentlog
        @agentlog.tool
        def get_balance(account):
            return {"current_balance": 10.5}["currentBalance"]
        try:
            balance = get_balance("A-1")
        except KeyError:
            balance = None
        print(balance * 2)
    """
    project.launch(source, exits=1)
    assert (why(project)["name"], why(project)["notes"]) == ("get_balance", [])
    told = project.run("agentlog", "fix").stderr
    assert "Behind it, get_balance failed at step 1" in told
    assert "Look at app.py:4" in told

    project.write("app.py", source.replace("currentBalance", "current_balance"))
    assert why(project)["notes"] == ["app.py was saved after this run, so this may be fixed."]


def test_a_span_that_only_has_a_status_is_not_said_to_have_been_caught(project):
    source = """
        from opentelemetry import trace
        start = trace.get_tracer("shop").start_as_current_span
        with start("charge", attributes={"error.type": "declined"}) as span:
            span.set_status(trace.StatusCode.ERROR)
    """
    project.launch(source)
    verdict = why(project)
    assert (verdict["symptom"]["error"], verdict["notes"]) == (
        "charge ended with status Error, error.type declined",
        [],
    )


def test_a_click_command_that_gives_up_says_where_and_why(project):
    source = """
        import click
        @click.command()
        def main(recipient=None):
            raise click.ClickException("nobody to write to")
        main()
    """
    project.launch(source, exits=1)

    assert why(project)["symptom"]["error"].endswith(" main: nobody to write to")
    assert "nobody to write to" in project.context


def test_a_failed_test_says_whether_it_passed_when_it_last_ran(project):
    project.write("test_app.py", "import os\ndef test_slug():\n    assert os.environ['SLUG'] == 'a-b'")

    def says_so_after(slug):
        project.run("python", "-m", "pytest", "--agentlog", SLUG=slug)
        said = (project.agentlog(view, "test_slug").stdout for view in ("why", "context"))
        return {"passed when it last ran" in one for one in said}

    assert [says_so_after(slug) for slug in ("A-b", "a-b", "A-b")] == [{False}, {True}, {False}]


CHILD = """
import agentlog
@agentlog.tool
def fetch_row():
    return "thirty"
with agentlog.session("load"):
    age = fetch_row()
    int(age)
"""


def test_a_child_that_crashes_within_a_session_is_behind_its_exit_status(project):
    project.write("load.py", CHILD)
    project.launch("import subprocess, sys\nsubprocess.run([sys.executable, 'load.py'], check=True)", exits=1)

    assert why(project)["name"] == "fetch_row"
    assert why(project)["behind"]["error"].startswith("ValueError")


def test_a_script_that_crashes_within_a_session_is_still_its_tools_result(project):
    project.write("load.py", CHILD)
    source = """
        import agentlog, subprocess, sys
        agentlog.tool("run")(lambda path: subprocess.run([sys.executable, path]).returncode)("load.py")
    """
    project.launch(source)

    assert why(project)["symptom"] is None


@pytest.mark.parametrize(("more", "step"), [("", 1), ("agentlog.log_error('also', KeyError('row'))", None)])
def test_an_error_that_a_batch_logged_is_given_before_its_exit_code(project, more, step):
    source = f"""
        import agentlog, logging, sys
        get_age = agentlog.tool("get_age")(lambda: "thirty")
        {more}
        try:
            age = get_age()
            int(age)
        except ValueError:
            logging.exception("passed over")
        sys.exit(1)
    """
    project.launch(source, exits=1)
    verdict = why(project)

    assert (verdict["step"], verdict["symptom"]["error"][:11]) == (step, "exit code 1")
    assert (verdict["before"]["error"][:10], verdict["evidence"][0]["name"]) == ("ValueError", "get_age")


def test_flow_marks_a_test_that_passed_on_its_rerun(project):
    project.write("test_app.py", "tries = [True, False]\ndef test_flaky():\n    assert tries.pop()")
    project.run("python", "-m", "pytest", "--agentlog", "--reruns", "1")
    agents = json.loads(project.agentlog("flow", "--json").stdout)["agents"]

    assert [one.get("retried") for one in agents if one["status"] == "error"] == ["ok"]


def test_a_document_that_a_local_holds_is_not_printed_again_as_the_result(project):
    source = """
        import agentlog
        load = agentlog.tool("load")(lambda: " ".join(f"Clause {at} holds all year." for at in range(40)))
        policy = load()
        policy + 1
    """
    project.launch(source, exits=1)

    assert project.context.count("Clause 7 holds") == 1


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        ("no budget left", "exit code 1: no budget left"),
        ("1 bill failed", "rates down"),
        ("Could not bill", "rates down"),
    ],
)
def test_failures_takes_the_programs_own_reason_to_exit_as_why_does(project, reason, cause):
    project.launch(f"{RATES}bill()\nsys.exit({reason!r})", exits=1)
    assert cause in json.loads(project.agentlog("failures", "latest", "--json").stdout)["cause"]


def test_fix_finds_the_line_of_a_group_whose_members_were_never_raised(project):
    project.launch("raise ExceptionGroup('all down', [OSError('east'), OSError('west')])", exits=1)
    assert "not enough to fix this ExceptionGroup" in project.run("agentlog", "fix").stderr
