"""One program that calls tools of every kind, and then crashes in one, is recorded and replayed."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from agentlog.journal import lookup, store
from tests.programs import Project


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tools"))
    shutil.copy(Path(__file__).parent / "programs/tool_calls.py", project.folder / "app.py")
    recorded = project.agentlog("run", "--", "python", "app.py", exits=1)
    (project.folder / "ran").unlink()
    (launch,) = store.launches(project.store)

    def files():
        return {path: path.read_bytes() for path in (*launch.iterdir(), project.store / "context.md")}

    before = files()
    replayed = project.agentlog("replay", "--allow-effects", exits=1)
    return SimpleNamespace(
        project=project,
        session=store.root_id(launch),
        recorded=json.loads(recorded.stdout),
        replayed=json.loads(replayed.stdout),
        said=replayed.stderr,
        files=(before, files()),
    )


def test_results_yields_exceptions_and_random_numbers_are_as_they_were(runs):
    assert runs.replayed == runs.recorded
    assert runs.replayed["plain"] == "Order(placed=datetime.date(2024, 2, 29), sizes=(1, b'2'))"
    assert runs.replayed["generator"] == ["a", "b", "done"]
    assert runs.replayed["own exception"][:3] == ["QuotaError", "over 3 on sys", "TimeoutError('slow')"]
    assert runs.replayed["child"] == "0.001\n"


def test_no_wrapped_tool_runs_and_the_command_says_what_does(runs):
    assert (runs.project.folder / "ran").read_text().split() == ["block", "stage"]
    assert "all other code runs, block included, and has its effects for real" in runs.said
    assert "put back as recorded: numpy.random and random; not pinned: the clock" in runs.said


def test_a_crash_inside_a_tool_happens_again(runs):
    assert "the recorded failure happened again: JSONDecodeError: Expecting property name" in runs.said


def test_a_replay_is_a_marked_session_of_its_own_and_leaves_the_recorded_one_alone(runs):
    assert runs.project.recording.session.info.replay_of == runs.session
    assert lookup.load(runs.project.store).session.info.id == runs.session
    assert runs.files[0] == runs.files[1]
