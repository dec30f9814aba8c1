"""Divergences, refusals, live tools, and going live."""

import json
import shutil
import sys

import pytest

from agentlog.journal import store
from tests.model_server import ModelServer
from tests.programs import Project

ASKS = """
import json, os, sys, urllib.request
import agentlog, openai

@agentlog.tool
def look(word):
    print("looking")
    return word.upper()

def ask(*texts):
    messages = [{"role": "user", "content": text} for text in texts]
    return openai.OpenAI().chat.completions.create(model="m", messages=messages).choices[0].message.content

first = ask("One")
second = ask(look(first), os.environ["OPENAI_API_KEY"])
print(second, look(second))
"""
TOOLS = """
import agentlog

LIMIT = 1

def clamp(score):
    return min(score, LIMIT)

@agentlog.tool
def check_score(score):
    print("checking")
    return clamp(score)

print(check_score(1.5))
print(check_score(0.5))
"""
KEY = "sk-proj-" + "Qz7" * 16


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("asked"))
    project.write("app.py", ASKS)
    with ModelServer("uno", "dos") as model:
        project.agentlog("run", "--", "python", "app.py", **model.environment | {"OPENAI_API_KEY": KEY})
    return project


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("checked"))
    project.launch(TOOLS)
    return project


def replay(project, source, *options, exits=0, **variables):
    project.write("other.py", source)
    return project.agentlog("replay", *options, "--", "python", "other.py", exits=exits, **variables)


def test_a_changed_request_exits_3_with_the_step_and_a_diff_though_the_program_swallows_it(asked, model):
    stubborn = "while True:\n    try: ask(look(first), 'Two')\n    except BaseException: time.sleep(0.1)\n"
    source = "import time" + ASKS.partition("second =")[0] + stubborn
    said = replay(asked, source, exits=3, **model.environment).stderr
    assert "diverged at step 3 (m)" in said
    assert '-      "content": "<redacted>",\n  +      "content": "Two",' in said
    assert model.requests == []


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import openai; openai.OpenAI(base_url=URL).models.list()", "GET /v1/models is a request"),
        ("import httpx; httpx.post(URL + '/chat/completions', json={})", "POST /v1/chat/completions is"),
        ("import urllib.request as u; u.urlopen(URL + '/chat/completions', b'{}')", "POST /v1/chat/comp"),
        (
            "import agentlog, urllib.request as u\nwith agentlog.llm_call('own'): u.urlopen(URL + '/own')",
            "the call to own was not recorded over HTTP",
        ),
        (
            "import os, subprocess, sys; own = os.environ['OPENAI_BASE_URL']\n"
            "subprocess.run([sys.executable, '-I', '-c', f'import urllib.request as u; u.urlopen({own!r})'])",
            "from code that agentlog does not trace",
        ),
    ],
    ids=["other route", "httpx", "urllib", "llm_call", "untraced child"],
)
def test_no_other_way_reaches_the_model(asked, model, source, reason):
    said = replay(
        asked, f"URL = '{model.url}/v1'\n{source}", "--allow-effects", exits=3, **model.environment
    ).stderr
    assert reason in said
    assert model.requests == []


def test_going_live_replays_the_earlier_steps_and_sends_the_edit_with_its_secrets_back(asked, model):
    model.script("tres")
    driver = """
        import json
        from agentlog import settings
        from agentlog.journal import lookup
        from agentlog.journal.records import Fork
        from agentlog.replay.runner import GoLive, replay

        recording = lookup.load(settings.current().store)
        step = lookup.find_step(recording, "3")
        body = json.loads(step.request_body())
        body["messages"][0]["content"] = "edited"
        fork = Fork(session=recording.session.info.id, step=3, span=step.first.span, continued=True)
        outcome = replay(recording, go_live=GoLive(step, body, fork))
        assert outcome.went_live and outcome.divergence is None
    """
    asked.write("driver.py", driver)
    done = asked.run("python", "driver.py", **model.environment | {"OPENAI_API_KEY": KEY})
    info, sent = asked.recording.session.info, json.loads(asked.steps[2].request_body())
    shutil.rmtree(store.launches(asked.store)[0])
    assert (done.returncode, done.stdout) == (0, "looking\ntres TRES\n"), done.stderr
    (request,) = model.requests
    assert [message["content"] for message in request.json["messages"]] == ["edited", KEY]
    assert (info.fork.step, info.replay_of, sent["messages"][0]["content"]) == (3, None, "edited")


def test_a_change_in_what_a_tool_uses_gets_a_hint_and_unmade_calls_are_named(checked):
    done = replay(checked, TOOLS.replace("LIMIT = 1", "LIMIT = 2").replace("print(check_score(0.5))", ""))
    assert done.stdout == "1\n"
    assert "the code of check_score has changed since the recording; --live-tool check_score" in done.stderr
    assert "1 recorded call never made: step 2 (check_score)" in done.stderr


def test_a_live_tool_runs_its_new_code(checked):
    done = replay(checked, TOOLS.replace("LIMIT = 1", "LIMIT = 2"), "--live-tool", "check_score")
    assert done.stdout.split() == ["checking", "1.5", "checking", "0.5"]


def test_other_arguments_diverge_and_a_moved_or_commented_tool_has_not_changed(checked):
    source = "\n\nimport sys\n" + TOOLS.replace("0.5", "0.7").replace("    print", "    # Why.\n    print")
    done = replay(checked, source, exits=3, AGENTLOG="false")
    assert done.stdout == "1\n"
    assert "diverged at step 2 (check_score)" in done.stderr
    assert '-  "score": 0.5\n  +  "score": 0.7' in done.stderr
    assert "has changed" not in done.stderr


def test_an_unknown_live_tool_gets_the_nearest_name(checked):
    said = checked.agentlog("replay", "--live-tool", "check_scores", exits=2).stderr
    assert 'did you mean "check_score"?' in said


def test_a_copied_store_runs_only_the_command_that_the_user_gives(checked, project):
    shutil.copytree(checked.folder, project.folder, dirs_exist_ok=True)
    refused = project.agentlog("replay", exits=2)
    assert "recorded elsewhere" in refused.stderr
    assert refused.stdout == ""
    assert project.agentlog("replay", "--", sys.executable, "app.py").stdout == "1\n0.5\n"


def test_the_script_that_started_several_pythons_is_what_runs_again(project):
    project.write("app.py", TOOLS)
    project.agentlog("run", "--", "sh", "-c", "python app.py && python app.py && true")
    assert project.agentlog("replay").stdout == "1\n0.5\n" * 2


def drop(project):
    store.mark_dropped(store.launches(project.store)[0], 2**62)


@pytest.mark.parametrize(
    ("result", "words", "variables", "then", "reason"),
    [
        ("1", [], {"AGENTLOG_VALUES": "shapes"}, None, "shapes only"),
        ("object()", [], {}, None, "step 1 (get): its result (object) is opaque"),
        (repr(KEY), [], {}, None, "redacted; --live-tool get"),
        ("1", ["--api-key", KEY], {}, None, "a word of the recorded command was redacted"),
        ("1", [], {}, drop, "dropped to keep within AGENTLOG_MAX_MB"),
        ("1", [], {}, lambda project: (project.folder / "app.py").unlink(), "the program app.py is missing"),
    ],
    ids=["shapes", "opaque", "redacted", "command", "retention", "missing"],
)
def test_a_session_that_cannot_be_replayed_is_refused_with_the_reason(
    project, result, words, variables, then, reason
):
    project.write("app.py", f"import agentlog\nprint('ran', agentlog.tool('get')(lambda: {result})())")
    project.run("python", "app.py", *words, AGENTLOG="true", **variables)
    if then:
        then(project)
    done = project.agentlog("replay", exits=2)
    assert reason in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
