import json
import shutil
import subprocess

import pytest

from agentlog.journal import store
from agentlog.views.comparison.metrics import metrics_delta
from agentlog.views.listing import outline_row, session_rows
from agentlog.views.search import Query
from agentlog.views.stats import stats
from tests.programs import Project
from tests.views.chats import Chat
from tests.views.recordings import Script

SHELL_AGENT = """
import agentlog

for command, output in (("ls src", "app.py\\nlib.py"), ("pytest -q", "1 failed" + " and more" * 99)):
    with agentlog.tool_call("bash", {"command": command}) as call:
        call["result"] = output
for usage in ({"tokens_in": 5, "tokens_out": 2}, {}):
    with agentlog.llm_call("model", "hi") as call:
        call.update(usage, response="hello")
"""


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("listing"))
    project.launch(SHELL_AGENT)
    project.launch(SHELL_AGENT)
    return project


def test_steps_show_the_command_and_the_start_of_its_result(two_runs):
    _, first, second, *_ = two_runs.agentlog("steps").stdout.splitlines()
    assert first.split()[-4:] == ["ls", "src", "app.py", "lib.py"]
    assert "pytest -q  1 failed and more" in second
    assert len(second) < 200


def test_a_command_is_outlined_with_its_end_and_a_process_by_what_it_printed():
    chat, command = Chat(), "cd /srv/shop && " + "export PAGER=cat && " * 5 + "ls nope"
    process = subprocess.CompletedProcess(command, 2, "", "ls: no such file\n")
    row = outline_row(
        chat.tool("run", process, reason="I will look around. " * 9, command=command), chat.recording
    )
    assert row["given"].startswith("command=cd /srv/shop")
    assert "&& ls nope" in row["given"]
    assert row["gave"] == "exit 2: ls: no such file"


def test_a_record_of_a_process_is_outlined_by_what_it_printed():
    chat = Chat()
    step = chat.tool("run", {"cwd": "/srv/shop" * 20, "exit_code": 2, "output": "no such file"}, command="ls")
    assert outline_row(step, chat.recording)["gave"] == "exit 2: no such file"


def test_a_model_call_is_outlined_by_its_reply():
    chat = Chat()
    assert outline_row(chat.ask("hi", "Good\nmorning"), chat.recording)["gave"] == "Good morning"


def test_a_call_without_usage_marks_the_total_of_its_session(two_runs):
    assert " 7+ " in two_runs.agentlog("sessions").stdout


@pytest.mark.parametrize("how", ["no usage", "broke off", "left early"])
def test_a_stream_without_its_counts_makes_every_total_partial(how):
    chat = Chat()
    chat.model("whole")
    stream = chat.model("par", usage=(10, 1) if how == "left early" else None)
    stream.answer.streamed, stream.answer.first_chunk_ms = True, 1.0
    stream.answer.finish = ["stop"] if how == "no usage" else []
    stream.end.status = "error" if how == "broke off" else "ok"
    assert session_rows(chat.recording)[0]["calls_without_usage"] == 1
    assert stats([chat.recording], Query([]), ["tag"], "ms")[0]["calls_without_usage"] == 1
    assert metrics_delta(chat.recording.steps, [])["total_tokens"]["a"] is None


DAMAGE = {
    "deleted": shutil.rmtree,
    "emptied": lambda launch: [path.unlink() for path in launch.iterdir()],
    "overwritten": lambda launch: [path.write_bytes(b"\0" * 99) for path in launch.glob("*.jsonl")],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_run_before_never_passes_for_one_that_cannot_be_read(two_runs, tmp_path, damage):
    project = Project(tmp_path)
    shutil.copytree(two_runs.store, project.store)
    newest, older = store.launches(project.store)
    DAMAGE[damage](newest)
    said = f"the journal of run {store.root_id(newest)} is missing or damaged"
    for command in (["why"], ["context"], ["steps", store.root_id(newest)]):
        assert said in project.agentlog(*command, exits=2).stderr
    for command in (["sessions"], ["sessions", "--limit", "1"], ["search", "ls"]):
        assert said in project.agentlog(*command).stderr
    assert json.loads(project.agentlog("context", "latest~1", "--json").stdout)["session"] == store.root_id(
        older
    )


def test_a_run_that_lost_its_steps_does_not_look_empty(two_runs, tmp_path):
    project = Project(tmp_path)
    shutil.copytree(two_runs.store, project.store)
    for path in store.launches(project.store)[0].glob("*.jsonl"):
        path.write_bytes(b"\n".join(path.read_bytes().split(b"\n")[:2]) + b"\n\0\0\0\n")
    for command in ("context", "sessions", "steps"):
        done = project.agentlog(command)
        assert "incomplete journal line" in done.stdout + done.stderr, command


def test_a_run_with_a_damaged_line_is_not_called_safe_or_unchanged(project):
    source = "import agentlog\nagentlog.tool('count')(len)('pens')\n"
    project.launch(source)
    project.launch(source + "agentlog.tool('delete_all')(list)()")
    for path in store.launches(project.store)[0].glob("*.jsonl"):
        path.write_bytes(path.read_bytes().partition(b"delete_all")[0])
    assert "has lost steps" in project.agentlog("validate", "latest~1", "latest", exits=1).stdout
    assert "the comparison is partial" in project.agentlog("diff", "latest~1", "latest").stdout


def test_a_command_within_an_action_and_an_output_beside_its_metadata_come_first():
    script = Script()
    action = {"thought": "I should look at the folder first. " * 4, "command": "pytest -q"}
    step = script.tool(
        "run", {"metadata": {"exit_code": 1, "cwd": "shop"}, "output": "3 failed"}, action=action
    )
    row = outline_row(step, script.recording)
    assert (row["given"][:17], row["gave"]) == ("command=pytest -q", "exit 1: 3 failed")
