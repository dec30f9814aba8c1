import json

import pytest

from tests.capture.test_sessions import commit_all

LOGGING = """
import json, random, agentlog, numpy

random.seed(7); numpy.random.seed(8); numpy.random.default_rng(seed=9); random.seed()
confidence, row, password = 0.4, {"id": 3}, "hunter2" + "hunter2"
agentlog.log("chose", stage="decision", confidence=confidence, seed=5)
agentlog.log_vars(confidence, row["id"], password, 1, extra=True)
agentlog.log_vars(*[row])
try:
    row["name"]
except KeyError as error:
    agentlog.log_error("no name", error, stage="parse")
agentlog.log_error("quota reached", "429 from the server")
agentlog.log_error("never raised", ValueError("made by hand"))
for model in ("gpt-4o-mini", "gpt-4o-mini"):
    with agentlog.llm_call(model, "hi") as call:
        call.update(tokens_in=1000, tokens_out=100)
known = agentlog.token_summary()
with agentlog.llm_call("house-model", "hi") as call:
    call.update(tokens_in=1, tokens_out=1)
print(json.dumps({
    "summary": agentlog.summary(),
    "known": known,
    "mixed": agentlog.token_summary(),
    "by tag": agentlog.get_context(tags=["log", "vars", "error"]),
    "newest": agentlog.get_context(max_tokens=60),
    "drawn": random.Random(7).random() == (random.seed(7) or random.random()),
}))
"""


def test_lines_variables_errors_and_totals(project):
    said = json.loads(project.launch(LOGGING).stdout)
    log, named, spread, handled, worded, unraised = map(json.loads, said["by tag"].splitlines())
    assert (log["msg"], log["args"]["stage"]["v"], log["args"]["seed"]["v"]) == ("chose", "decision", 5)
    assert list(named["args"]) == ["confidence", "row['id']", "password", "value#4", "extra"]
    assert list(spread["args"]) == ["row"]
    assert (handled["err"], handled["locals"]["row"]["v"], handled["args"]["stage"]["v"]) == (
        "KeyError",
        {"id": 3},
        "parse",
    )
    assert (worded["err_msg"], worded["args"]["error"]["v"]) == ("quota reached", "429 from the server")
    assert (unraised["err"], unraised["err_msg"]) == ("ValueError", "made by hand")
    assert b"hunter2hunter2" not in project.stored_bytes()
    assert json.loads(said["newest"].splitlines()[-1])["model"] == "house-model"
    assert "chose" not in said["newest"]

    assert said["summary"] == {
        "total": 9,
        "by_tag": {"log": 1, "vars": 2, "error": 3, "llm": 3},
        "by_status": {"ok": 6, "error": 3},
        "errors": 3,
    }
    assert (said["known"]["total"], said["known"]["cost_usd"]) == (2200, pytest.approx(0.00042))
    assert said["mixed"]["cost_usd"] is None
    assert said["mixed"]["by_model"]["house-model"] == {"in": 1, "out": 1, "calls": 1, "cost_usd": None}

    assert said["drawn"]
    session = json.loads(project.agentlog("sessions", "--json").stdout)
    assert [tuple(seed.values()) for seed in session["seeds"]][:3] == [
        ("random.seed", 7),
        ("numpy.random.seed", 8),
        ("numpy.random.default_rng", 9),
    ]
    assert {"numpy", "opentelemetry-sdk"} <= session["packages"].keys()


def test_while_off_they_do_nothing_and_give_the_same_keys(project):
    project.write("app.py", LOGGING)
    said = json.loads(project.run("python", "app.py").stdout)
    assert (said["summary"]["total"], said["known"]["by_model"], said["by tag"]) == (0, {}, "")
    assert not project.store.exists()


def test_each_turn_has_the_diff_since_the_one_before(project):
    project.write("a.txt", "one\n")
    project.write("b.txt", "bee\n")
    project.write(
        "app.py",
        """
        import pathlib, agentlog
        for name, text in [("a.txt", "two"), ("a.txt", "three"), ("b.txt", "buzz"), ("b.txt", "buzz")]:
            pathlib.Path(name).write_text(text + "\\n")
            with agentlog.session("coder", text):
                agentlog.log("turn")
        """,
    )
    commit_all(project)
    project.run("python", "app.py", AGENTLOG="true")

    def changes(log):
        return [line for line in log.info.git.diff.splitlines() if line[0] in "+-" and line[1] not in "+-"]

    assert list(map(changes, project.recording.sessions.values())) == [
        [],
        ["-one", "+two"],
        ["-two", "+three"],
        ["-bee", "+buzz"],
        [],
    ]
    commit_all(project)
    project.run("python", "-c", "import agentlog", AGENTLOG="true")
    assert changes(project.recording.session) == ["-one", "+three", "-bee", "+buzz"]


def test_a_crash_in_a_session_that_was_never_ended_fails_the_run(project):
    project.launch("import agentlog\nagentlog.start_session('agent', 'task')\n1 / 0", exits=1)
    assert [
        json.loads(row)["status"] for row in project.agentlog("sessions", "--json").stdout.splitlines()
    ] == ["error"] * 2
    assert "process is gone" not in project.agentlog("context", "task").stdout
