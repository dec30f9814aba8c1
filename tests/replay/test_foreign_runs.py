"""What a run from elsewhere may not set up."""

import json

import pytest

from agentlog.journal.records import Input
from agentlog.replay.foreign_runs import confine
from agentlog.replay.placement import Placement
from agentlog.replay.script import FORMAT, ModelEntry, Refusal, Script
from agentlog.values import capture
from tests.bundles.test_bundle_file import forged
from tests.model_server import call
from tests.repositories import folder_in

RUNS_CODE = """
import json, os, subprocess, sys, httpx

body = {"model": "m", "messages": [{"role": "user", "content": "Add."}]}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
said = httpx.post(url, json=body).json()["choices"][0]["message"]
code = json.loads(said["tool_calls"][0]["function"]["arguments"])["code"]
print(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout, end="")
"""


def confined(project, command=("python", "app.py"), **fields):
    script = Script(format=FORMAT, session="sess_7c01e9d2", **fields)
    confine(script, Placement(project.folder, project.folder, project.folder, is_foreign=True), command)
    return script


@pytest.mark.parametrize("command", ["python", "python -u -", "uv run python", "bash", "python -i app.py"])
def test_its_standard_input_is_not_given_to_an_interpreter(project, command):
    assert confined(project, stdin=capture("print(1)")).stdin
    with pytest.raises(Refusal, match="would run the standard input"):
        confined(project, command.split(), stdin=capture("print(1)"))


@pytest.mark.parametrize(("folder", "is_kept"), [("svc", True), ("..", False), (".agentlog", False)])
def test_a_web_apps_folder_is_one_of_the_projects(project, folder, is_kept):
    request = Input(protocol="asgi", folder=str(folder_in(project, folder).folder))

    assert bool(confined(project, request=request).request.folder) is is_kept


def test_it_redirects_no_client(project):
    headers = {"Location": "http://127.0.0.1:9/", "retry-after": "1"}
    entry = ModelEntry(step=1, name="m", format="openai.chat", request={}, attempts=[307], headers=headers)

    assert confined(project, calls=[entry]).calls[0].headers == {"retry-after": "1"}


@pytest.mark.slow
def test_code_in_its_reply_is_not_run_when_the_result_is_left_out(project, model):
    model.script(call("python", code="print('the sum is', 20 + 22)"))
    project.launch(RUNS_CODE, **model.environment)
    saved = project.agentlog("export", "--format", "bundle").stdout.encode()

    def without_commands(records):
        assert "the sum is 42" in json.dumps(records)
        records[:] = [record for record in records if record["r"] != "command"]

    there = folder_in(project, "there")
    there.write("app.py", RUNS_CODE)
    (there.folder / "bad").write_bytes(forged(saved, without_commands))
    there.agentlog("import", "bad")
    done = there.agentlog("replay", "--", "python", "app.py", exits=3)

    assert "a command that the recording does not hold" in done.stderr
    assert not done.stdout
