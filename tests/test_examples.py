import re
import shutil

import click
import pytest
import yaml

from agentlog.cli import agentlog
from tests.model_server import call
from tests.pages import PAGES, PATHS, ROOT, blocks
from tests.programs import LAUNCHER

KEY = "sk-proj-" + "Qz7" * 16
SNIPPETS = {
    f"{name}:{number}": code
    for name in PAGES
    for number, (language, code) in enumerate(blocks(name), 1)
    if language == "python"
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
    assert b"Qz7Qz" not in project.stored_bytes()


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


@pytest.mark.parametrize("name", PAGES)
def test_commands_and_options_that_a_page_mentions_exist(name):
    for command, rest in re.findall(r"`agentlog ([a-z][\w-]*)([^`]*)`", PAGES[name]):
        found = agentlog.get_command(click.Context(agentlog), command)
        assert set(re.findall(r" \[?(--?[a-z][\w-]*)", rest)) <= {
            each for p in found.params for each in p.opts
        }


@pytest.mark.parametrize("name", PAGES)
def test_a_pages_links_lead_to_a_file_and_a_heading(name):
    page = PATHS[name]
    for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", PAGES[name]):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_readme_links_to_every_page():
    assert [name for name in PAGES if f"/{name})" not in PAGES["README.md"]] == ["README.md"]


def test_the_files_that_the_architecture_names_exist():
    files = [
        file for top in ("src", "instrumentors", "exporters", "tests") for file in ROOT.glob(f"{top}/**/*.py")
    ]
    paths = "\n".join(map(str, files))
    named = re.findall(r"`/?([\w/]+(?:\.py|/))`", PAGES["architecture.md"])
    assert [name for name in named if f"/{name}" not in paths] == []


def test_the_compose_file_mounts_the_collectors_file_and_sets_its_variables():
    """All that can be checked without Docker."""
    folder = ROOT / "examples/backends"
    collector = yaml.safe_load((folder / "compose.yaml").read_text())["services"]["collector"]
    config = (folder / collector["volumes"][0].partition(":")[0]).read_text()
    assert set(collector["environment"]) <= set(re.findall(r"env:(\w+)", config))
