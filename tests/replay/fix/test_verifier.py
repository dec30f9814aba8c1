import json

import pytest

APP = """
import json, os, openai, agentlog

def ask(prompt):
    reply = openai.OpenAI().chat.completions.create(model="m", messages=[{"role": "user", "content": prompt}])
    return reply.choices[0].message.content

@agentlog.tool
def validate(score):
    return score >= 0

def percent(score):
    if not 0 <= score <= 1:
        raise ValueError(f"{score} is out of range")
    return score * 100

score = json.loads(ask("Score it."))["score"]
open("note.txt", "a").write("ran")
if validate(score):
    percent(score)
"""
SLIP = """
import os, agentlog

@agentlog.tool
def fetch(query):
    return {"name": "ada"}

def greet(row):
    return row["nmae"]

"""
IN_A_HANDLER = """
@agentlog.tool
def save():
    raise ConnectionError("down")

try:
    save()
except ConnectionError:
    greet({"name": 1})
"""


def test_a_patched_validator_runs_live_in_a_copy_and_earns_the_word(project, model):
    model.script('{"score": 1.5}')
    project.launch(APP, exits=1, **model.environment)
    before = (project.folder / "app.py").read_bytes()
    done = project.agentlog("fix", "--verify", **model.environment)
    assert done.stdout.startswith("--- a/app.py\n+++ b/app.py\n")
    assert "+    return 0 <= score <= 1\n" in done.stdout
    for said in (
        "score = 1.5",
        "came from step 1 (llm m",
        "passed 1.5 at step 2",
        "Replay: verified",
        "validate ran",
    ):
        assert said in done.stderr
    assert ((project.folder / "app.py").read_bytes(), len(model.requests)) == (before, 1)
    assert (project.folder / "note.txt").read_text() == "ran"


@pytest.mark.parametrize(
    ("ending", "result"),
    [
        ('agentlog.tool(lambda: greet({"name": 1}))()', "verified"),
        ('greet(fetch("a"))\n1 / 0', "still crashes"),
        (IN_A_HANDLER, "verified"),
        ('if os.path.exists("once"):\n    os.remove("once")\n    greet(fetch("a"))', "not run"),
        ('open("big", "wb").truncate(201_000_000)\ngreet(fetch("a"))', "cannot be replayed"),
    ],
)
def test_only_a_replay_that_ran_the_patch_and_ended_well_is_verified(project, model, ending, result):
    project.write("once", "")
    project.launch(SLIP + ending, exits=1, **model.environment)
    done = project.agentlog("fix", "--verify", "--json", exits=int(result != "verified"), **model.environment)
    assert json.loads(done.stdout)["replay"] == result, done.stdout
    assert ("verified" in done.stdout) == (result == "verified")


def test_a_replays_exit_is_told_without_a_line_that_the_probes_moved(project):
    project.launch(SLIP + 'import sys\ngreet(fetch("a"))\nsys.exit("no database")', exits=1)
    assert "ended with exit code 1: no database" in project.agentlog("fix", "--verify", exits=1).stderr


def test_a_verified_test_says_that_no_other_was_run(project):
    project.write("test_it.py", SLIP + 'def test_it():\n    greet(fetch("a"))')
    project.run("pytest", "--agentlog")
    assert "no other test was run" in project.agentlog("fix", "test_it.py::test_it", "--verify").stderr
    assert "no other test" not in project.agentlog("fix", "--verify").stderr


def test_the_failure_behind_a_childs_exit_status_is_the_one_to_patch(project):
    project.write("worker.py", SLIP + 'greet(fetch("a"))')
    project.launch(
        'import subprocess, sys\nsubprocess.run([sys.executable, "worker.py"], check=True)', exits=1
    )
    assert project.agentlog("fix").stdout.startswith("--- a/worker.py")


@pytest.mark.parametrize(("prompt", "is_patched"), [('Give {"score": n}.', False), ("Score it.", True)])
def test_a_key_that_the_prompt_asks_for_is_not_respelled(project, model, prompt, is_patched):
    model.script('{"Score": 0.5}')
    source = APP.replace('json.loads(ask("Score it."))', f"json.loads(ask({prompt!r}))\nscore = score")
    project.launch(source, exits=1, **model.environment)
    done = project.agentlog("fix", exits=int(not is_patched))
    assert ('["Score"]' in done.stdout, "asked the model for 'score'" in done.stderr) == (
        is_patched,
        not is_patched,
    )


def test_a_changed_request_is_a_divergence(project, model):
    ending = """import openai
text = open("prompt").read()
openai.OpenAI().chat.completions.create(model="m", messages=[{"role": "user", "content": text}])
greet(fetch("a"))"""
    project.write("prompt", "one")
    project.launch(SLIP + ending, exits=1, **model.environment)
    project.write("prompt", "two")
    said = project.agentlog("fix", "--verify", exits=1, **model.environment).stderr
    assert ("Replay: diverged" in said, "verified" in said) == (True, False)


def test_it_works_in_an_except_block_and_from_a_new_process_that_is_off(project, model):
    ending = 'try:\n    greet(fetch("a"))\nexcept KeyError:\n    print(*agentlog.fix_this_crash(verify=True))'
    inside = project.launch(SLIP + ending, **model.environment).stdout
    assert "Replay: verified" in inside
    unrecorded = project.run("python", "app.py", **model.environment).stdout
    assert "Replay: cannot be replayed" in unrecorded
    project.run("python", "-c", "import agentlog; agentlog.log('a later run')", AGENTLOG="true")
    later = project.run("python", "-c", "import agentlog; print(*agentlog.fix_this_crash())").stdout
    for said in (inside, unrecorded, later):
        assert '+    return row["name"]' in said
    assert "row came from step 1 (tool fetch" in later
