import json
import re
import signal
import urllib.request

import pytest

from agentlog.demo.demo_model import reply_to
from agentlog.journal import store
from tests.supervisor.pause_client import held_in

PROMPT = "Score this answer from 0 to 1, as JSON: Water boils at 100 °C at sea level."


@pytest.mark.parametrize(
    ("prompt", "score"),
    [
        (PROMPT, 1.5),
        (f"Please! {PROMPT}", 1.5),
        (f"{PROMPT} Never exceed 1.", 1.0),
        (f"The score must be at most 1. {PROMPT}", 1.0),
        (PROMPT.replace("from 0 to 1", "between 0 and 1"), 1.0),
        ("Score this answer from 0 to 1, as JSON: Paris is in France.", 0.8),
    ],
)
def test_the_stand_in_heeds_a_prompt_that_insists_on_the_limit(prompt, score):
    assert json.loads(reply_to(prompt)) == {"score": score}


def test_the_demo_replays_to_the_same_crash(project):
    project.agentlog("demo")
    said = project.agentlog("replay", "latest", exits=1).stderr
    assert "the recorded failure happened again" in said
    assert "this shell does not" not in said


def test_the_dashboard_demo_holds_forks_resumes_and_compares(project, model):
    addresses = model.environment | {"OPENAI_API_KEY": None}
    with project.start("agentlog", "demo", "--dashboard", **addresses) as demo:
        try:
            address, token = re.search(r"(http://\S+)/#token=(\w+)", demo.stdout.readline()).groups()
            launch = store.launches(project.store)[0]
            run = store.root_id(launch)

            def ask(path, body=None):
                headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
                data = None if body is None else json.dumps(body).encode()
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with opener.open(urllib.request.Request(address + path, data, headers)) as reply:
                    return json.load(reply)

            (held,) = held_in(launch)
            edited = [{"role": "user", "content": f"{PROMPT} Never exceed 1."}]
            order = {"span_id": held.span, "edited_messages": edited, "expected_output": "1.0"}
            forks = [ask(f"/runs/{run}/fork", order)["new_run_id"]]
            ask(f"/runs/{run}/resume", {})
            assert any("the agent has ended" in line for line in demo.stderr)
            forks.append(ask(f"/runs/{run}/fork", order)["new_run_id"])
        finally:
            demo.send_signal(signal.SIGINT)
            demo.communicate(timeout=60)
    assert demo.returncode == 130
    assert model.requests == []
    for fork in forks:
        compared = json.loads(project.agentlog("diff", run, fork, "--json").stdout)
        assert compared["assertion_result"]["verdict"] == "improved"
