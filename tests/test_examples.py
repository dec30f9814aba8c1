import re
import shutil
from pathlib import Path

import pytest

from tests.model_server import call
from tests.programs import LAUNCHER

ROOT = Path(__file__).parent.parent
KEY = "sk-proj-" + "Qz7" * 16
SNIPPETS = {
    f"{page.name}:{number}": code
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL), 1)
}


def test_an_unchanged_program_that_crashes_leaves_the_cause_in_the_context(project, model):
    shutil.copy(ROOT / "examples/grader/app.py", project.folder)
    model.script('{"score": 1.5}')
    variables = {**model.environment, "OPENAI_API_KEY": KEY, "AGENTLOG_TOOLS": "app:validate_*"}
    assert project.run(LAUNCHER, "python", "app.py", **variables).returncode == 1

    (error,), (llm,), (tool,) = map(project.lines, ("error", "llm", "tool"))
    assert project.lines()[0] == error
    assert (error["err"], error["err_msg"]) == ("ValueError", "score 1.5 is outside [0, 1]")
    assert error["locals"]["score"] == {"t": "float", "v": 1.5}
    assert error["locals"]["api_key"]["v"].startswith("<redacted:")
    assert (error["origin"][0]["var"], error["origin"][0]["step"]) == ("score", llm["step"])
    assert llm["out"]["v"] == '{"score": 1.5}'
    assert (tool["tool"], tool["args"]["score"]["v"], tool["result"]["v"]) == ("validate_score", 1.5, True)
    assert f"(gpt-4o-mini: {llm['tokens_in']}in/{llm['tokens_out']}out)" in project.context
    assert b"Qz7" not in project.stored_bytes()


def test_the_weather_agent_is_two_model_calls_and_a_tool(project, model):
    shutil.copy(ROOT / "examples/weather/app.py", project.folder)
    model.script(call("get_weather", city="Paris"), "Sunny.")
    done = project.agentlog("run", "--", "python", "app.py", AGENTLOG_TOOLS="app:get_*", **model.environment)
    assert done.stdout == "Sunny.\n"
    assert [step.tag for step in project.steps] == ["llm", "tool", "llm"]


@pytest.mark.parametrize("place", SNIPPETS)
def test_python_in_the_docs_runs(project, model, place):
    project.write("app.py", SNIPPETS[place])
    done = project.run("python", "app.py", **model.environment)
    assert done.returncode == 0, done.stderr
