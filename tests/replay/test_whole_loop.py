"""From a crash under a real framework to a test that guards the fix, as a user goes through it."""

import pytest

from tests.model_server import Verbatim, call

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]  # It imports the framework eight times.

OFFLINE = dict.fromkeys(("OPENAI_API_KEY", "OPENAI_BASE_URL")) | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
APP = '''
import os, subprocess, urllib.request
from agents import Agent, Runner, function_tool, set_default_openai_api

set_default_openai_api("chat_completions")
ROOMS = {"12": {"free_beds": 3}}

@function_tool
def note(text: str) -> str:
    """Writes to the desk's log."""
    return str(subprocess.run(f"echo {text} >> desk.log", shell=True).returncode)

@function_tool
def beds(room: str) -> int:
    """How many beds are free."""
    return ROOMS[room]["beds"]

@function_tool
def notify(room: str) -> str:
    """Tells the warden."""
    urllib.request.urlopen(os.environ["WARDEN"], b"{}").close()
    return "told"

agent = Agent(name="desk", model="m", tools=[note, beds, notify])
print("free:", int(Runner.run_sync(agent, "How many beds has room 12?").final_output))
'''
FIXED = APP.replace('["beds"]', '["free_beds"]')


def desk(request):
    if request.path == "/warden":
        return Verbatim("{}")
    results = [message["content"] for message in request.json["messages"] if message["role"] == "tool"]
    if len(results) < 3:
        return [call("note", text="asked"), call("beds", room="12"), call("notify", room="12")][len(results)]
    return results[1] if results[1].isdecimal() else "I cannot tell."


def test_a_made_test_fails_passes_once_updated_and_fails_again_and_no_effect_is_repeated(project, model):
    model.default = desk
    online = model.environment | {"WARDEN": f"{model.url}/warden", "OPENAI_AGENTS_DISABLE_TRACING": "1"}

    def made_test(source):
        project.write("app.py", source)
        return project.run("pytest", "-q", "test_beds.py", **OFFLINE)

    project.write("app.py", APP)
    project.agentlog("run", "--", "python", "app.py", exits=1, **online)
    assert "failure happened again: ValueError" in project.agentlog("replay", exits=1, **OFFLINE).stderr
    assert (
        "it was run once, and fails" in project.agentlog("make-test", "-o", "test_beds.py", **OFFLINE).stderr
    )
    assert "agentlog make-test --update test_beds.py" in made_test(FIXED).stdout
    assert len(model.requests) == 5

    assert "went live" in project.agentlog("make-test", "--update", "test_beds.py", **online).stderr
    assert made_test(FIXED).returncode == 0
    assert "the new code of beds failed: KeyError: 'beds'" in made_test(APP).stdout
    assert [request.path for request in model.requests[5:]] == ["/v1/chat/completions"] * 2
    assert (project.folder / "desk.log").read_text() == "asked\n"
