"""A made test is taken to another folder, and meets the fixes that people really make."""

import shutil
from pathlib import Path

import pytest

from tests.model_server import ModelServer
from tests.programs import Project

KEY = "sk-proj-" + "Qz7" * 16
NO_MODEL = dict.fromkeys(("OPENAI_API_KEY", "OPENAI_BASE_URL", "PYTEST_ADDOPTS"))
GRADER = (Path(__file__).parents[2] / "examples/grader/app.py").read_text()
BATCH = """
import pathlib
import agentlog

@agentlog.tool
def fetch(path, page):
    pathlib.Path("fetched").touch()
    return {"path": path, "score": 1.5, "password": "hunter2-Xy81"}

@agentlog.tool
def is_valid(score):
    return score >= 0

def main():
    for page in range(2):
        score = fetch(str(pathlib.Path("data").resolve()), page)["score"]
        if is_valid(score):
            assert score <= 1
        print(score)

main()
"""


def made(factory, source, **variables):
    """The project as it would be committed, in another folder."""
    project = Project(factory.mktemp("recorded"))
    app = project.write("app.py", source)
    project.agentlog("run", "--", "python", app, exits=1, **variables)
    project.agentlog("make-test", "-o", "tests/test_bug.py")
    checkout = Project(factory.mktemp("checkout"))
    shutil.copytree(project.folder / "tests", checkout.folder / "tests")
    shutil.rmtree(project.folder)
    committed = checkout.folder.glob("tests/*")
    return checkout, "".join(path.read_text() for path in committed), project.folder


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with ModelServer('{"score": 1.5}') as model:
        variables = model.environment | {"OPENAI_API_KEY": KEY, "AGENTLOG_TOOLS": "app:validate_*"}
        return made(tmp_path_factory, GRADER, **variables)


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    return made(tmp_path_factory, BATCH)


def run_pytest(checkout, source):
    checkout.write("app.py", source)
    return checkout.run("pytest", "-q", "tests", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", **NO_MODEL)


def test_it_fails_while_the_bug_is_there_and_passes_once_the_wrapped_validator_is_fixed(grader):
    checkout = grader[0]
    failed = run_pytest(checkout, GRADER)
    assert failed.returncode == 1
    assert "the recorded failure happened again: ValueError: score 1.5 is outside [0, 1]" in failed.stdout
    assert "diverged" not in failed.stdout

    fixed = run_pytest(checkout, GRADER.replace("score >= 0", "0 <= score <= 1"))
    assert fixed.returncode == 0, fixed.stdout
    assert not checkout.store.exists()


def test_what_is_committed_is_small_and_holds_no_secret_or_absolute_path(grader, batch):
    for _, text, folder in (grader, batch):
        assert len(text) < 4000
        assert not [word for word in ("Qz7Qz", "hunter2", str(folder), "127.0.0.1", "/bin/") if word in text]


def test_the_failure_says_plainly_when_the_program_diverged(batch):
    # A tool runs on new arguments only until it reaches outside.
    reaching = BATCH.replace('pathlib.Path("fetched").touch()', '__import__("os").system("touch fetched")')
    done = run_pytest(batch[0], reaching.replace("range(2)", "range(5, 7)"))
    assert done.returncode == 1
    assert "The program diverged from the recording" in done.stdout
    assert '+  "page": 5' in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "exits", "said"),
    [
        ("", "", 1, "happened again: AssertionError"),
        ("        if is_valid", "        if score > 1: return\n        if is_valid", 0, "never made: step 2"),
        ('["score"]', '["score"] / 2', 0, "arguments that were not recorded: is_valid"),
        ("score <= 1", "score <= 1 or 1 / 0", 1, "failed in another way: ZeroDivisionError"),
        ("        if is_valid", "        fetch('more', 0)\n        if is_valid", 1, "not recorded: fetch"),
    ],
    ids=["unfixed", "stops early", "goes on past the recording", "another crash", "new call before the bug"],
)
def test_each_kind_of_change_gets_its_verdict_and_no_tool_reaches_outside(batch, old, new, exits, said):
    checkout = batch[0]
    checkout.write("app.py", BATCH.replace(old, new) if old else BATCH)
    command = ("replay", "--test", "tests/test_bug.recording.json", "--", "python", "app.py")
    assert said in checkout.agentlog(*command, exits=exits).stderr
    assert not (checkout.folder / "fetched").exists()


def test_a_file_of_the_users_is_not_replaced_and_a_damaged_recording_is_refused(project):
    mine = project.write("test_mine.py", "def test_mine(): ...")
    assert "--force" in project.agentlog("make-test", "-o", mine, exits=2).stderr
    assert mine.read_text() == "def test_mine(): ..."
    said = project.agentlog("replay", "--test", mine, "--", "python", mine, exits=2).stderr
    assert "is not a recording that make-test wrote" in said
