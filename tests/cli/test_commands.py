import json
import os
import pty
import signal
import subprocess
from importlib import metadata

import pytest

from tests.programs import Project

AGENT = """
import sys, agentlog

@agentlog.trace
def plan(goal):
    with agentlog.llm_call("gpt-4o-mini", goal) as call:
        call.update(tokens_in=1000, tokens_out=100, response="look it up")
    with agentlog.llm_call("house-model", goal) as call:
        call.update(tokens_in=1, tokens_out=1, response="ok")
    with agentlog.tool_call("look\\x1b[2Jup [red]", {"rows": list(range(500))}) as call:
        print("\\x1b]0;title\\x07\\x9b")
        call["result"] = None

plan("find it")
with agentlog.session("checker", sys.argv[1]):
    agentlog.tool(int)("x")
"""


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("recorded"))
    project.write("app.py", AGENT)
    for task in ("baseline", "candidate"):
        project.agentlog("run", "--", "python", "app.py", task, exits=1)
    return project


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.slow
def test_the_demo_shows_the_cause_and_not_the_key(project):
    done = project.agentlog("demo")
    assert done.stdout == project.context
    error = project.lines("error")[0]
    assert error["locals"]["score"] == {"t": "float", "v": 1.5}
    assert error["locals"]["api_key"]["v"].startswith("<redacted:")
    assert error["origin"][0]["step"] in [line["step"] for line in project.lines("llm")]


def test_sessions_lists_the_newest_run_first_with_its_children(recorded):
    found = rows(recorded.agentlog("sessions", "--json"))
    assert [(row["task"], row["status"], row["steps"]) for row in found] == [
        (None, "error", 6),
        ("candidate", "failures", 1),
        (None, "error", 6),
        ("baseline", "failures", 1),
    ]
    assert found[1]["parent"] == found[0]["id"]
    assert "python app.py candidate" in recorded.agentlog("sessions").stdout


def test_steps_gives_nesting_tokens_and_cost(recorded):
    plan, known, unknown, _, child, crash = rows(recorded.agentlog("steps", "--json"))
    assert (plan["tag"], plan["parent"], known["parent"]) == ("span", None, 1)
    assert (known["tokens_in"], known["tokens_out"], known["cost_usd"]) == (1000, 100, pytest.approx(0.00021))
    assert unknown["cost_usd"] is None
    assert (child["step"], child["status"], "session" in child) == (1, "error", True)
    assert (crash["step"], crash["tag"], "session" in crash) == (5, "error", False)


def test_a_session_is_found_by_id_prefix_name_or_age(recorded):
    newest, _, oldest, baseline = (row["id"] for row in rows(recorded.agentlog("sessions", "--json")))
    for name, expected in [
        ("latest", newest),
        ("latest~1", oldest),
        (oldest[:11], oldest),
        ("baseline", baseline),
    ]:
        assert recorded.agentlog("context", name).stdout.startswith(
            f"# agentlog debug context (session: {expected})"
        )


def test_the_context_command_gives_what_the_file_holds(recorded):
    assert recorded.agentlog("context", AGENTLOG="true").stdout == recorded.context
    assert recorded.run("python", "-m", "agentlog", "context", AGENTLOG="true").stdout == recorded.context
    assert json.loads(recorded.agentlog("context", "--json").stdout)["lines"] == recorded.lines()
    assert len(recorded.agentlog("context", "--max-tokens", "200").stdout) < len(recorded.context)


def test_show_gives_one_step_whole(recorded):
    tool = json.loads(recorded.agentlog("show", "latest", "4", "--json").stdout)
    assert tool["values"]["args.rows"] == list(range(500))
    assert "find it" in recorded.agentlog("show", "latest", "2", "--request").stdout
    assert "look it up" in recorded.agentlog("show", "latest", "2", "--response").stdout
    assert "at: app.py:" in recorded.agentlog("show", "latest", "5").stdout


@pytest.mark.parametrize("arguments", [("steps",), ("show", "latest", "4"), ("context",)])
def test_recorded_text_cannot_drive_a_terminal(recorded, arguments):
    ours, theirs = pty.openpty()
    subprocess.run(
        ["agentlog", *arguments], stdout=theirs, cwd=recorded.folder, env=recorded.environment(), check=True
    )
    shown = os.read(ours, 100_000).decode()
    os.close(ours)
    os.close(theirs)
    assert "look\\u001b[2Jup [red]" in shown
    assert not any(sequence in shown for sequence in ("\x1b[2J", "\x1b]0", "\x9b"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("steps", "basline"), 'no session "basline" in .agentlog; did you mean "baseline"?'),
        (("steps", "latest~2"), "holds 2 runs"),
        (("steps", "sess_"), "is a prefix of 4 sessions"),
        (("show", "latest", "99"), "the nearest is 5"),
        (("show", "latest", "1", "--request"), "only a model call has a request"),
        (("context", "--max-tokens", "4k"), "'4k' is not a valid integer"),
        (("sesions",), 'did you mean "sessions"?'),
        (("run",), "Missing argument"),
    ],
)
def test_a_usage_error_is_one_line_that_names_the_cause(recorded, arguments, cause):
    done = recorded.agentlog(*arguments, exits=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert cause in done.stderr


def test_reading_an_empty_store_writes_nothing(project):
    assert "no sessions in .agentlog" in project.agentlog("context", exits=2).stderr
    assert project.agentlog("sessions", "--json").stdout == ""
    assert not project.store.exists()


def test_run_exits_as_the_program_does_and_names_the_context(project):
    done = project.agentlog(
        "run", "python", "-c", "import sys; print(sys.argv[1]); sys.exit(7)", "--help", exits=7
    )
    assert (done.stdout, done.stderr) == (
        "--help\n",
        "agentlog: the program exited with 7; read .agentlog/context.md\n",
    )
    assert project.recording.session.closed.exit_code == 7
    assert project.agentlog("run", "--", "python", "-c", "pass").stderr == ""


def test_run_says_when_it_could_trace_nothing(project):
    assert "cannot run 'no-such-program'" in project.agentlog("run", "no-such-program", exits=127).stderr
    assert "nothing was traced" in project.agentlog("run", "true").stderr
    assert "nothing was traced" in project.context


def test_run_forwards_a_signal_and_shows_what_was_in_flight(project):
    project.write(
        "app.py", "import agentlog\nagentlog.tool(lambda why: print(flush=True) or input())('waiting')"
    )
    with project.start("agentlog", "run", "--", "python", "app.py") as supervisor:
        supervisor.stdout.readline()
        supervisor.send_signal(signal.SIGTERM)
        assert supervisor.wait() == 128 + signal.SIGTERM
        assert "killed by SIGTERM" in supervisor.stderr.read()
    assert project.lines("tool")[0]["status"] == "incomplete"


@pytest.mark.slow
def test_doctor_says_what_is_patched_and_where_spans_go(project):
    done = project.agentlog(
        "doctor",
        "--json",
        AGENTLOG_MAX_TOKENS="lots",
        OTEL_EXPORTER_OTLP_ENDPOINT="http://ann:" + "hunter2hunter2@127.0.0.1:6006",
        OTEL_PYTHON_DISABLED_INSTRUMENTATIONS="agentlog_anthropic",
    )
    found = {row["check"]: row["state"] for row in rows(done)}
    assert "'lots'" in found["setting"]
    assert found["agentlog_anthropic"].startswith("not patched")
    assert {f"{name} {metadata.version(name)}" for name in ("openai", "litestar", "werkzeug")} <= found.keys()
    assert found["export"].startswith("otlp_proto_http to http://")
    assert "hunter2" not in done.stdout
    assert not project.store.exists()
