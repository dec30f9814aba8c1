"""A test that is made from one task of an eval judges that task alone."""

import pytest

from tests.programs import Project

pytestmark = pytest.mark.slow

APP = """
import sys, agentlog

@agentlog.tool
def weight(parcel):
    if parcel == "lost":
        raise TimeoutError("no answer")
    return {"light": "3", "heavy": "1,200", "last": "x"}[parcel]

for parcel, expected in {"light": 3, "lost": 1, "heavy": 1200, "last": 2}.items():
    with agentlog.session("scales", parcel):
        try:
            got = int(weight(parcel).split(",")[0])
        except (TimeoutError, ValueError):
            got = None
        agentlog.outcome(got == expected, expected=expected, got=got)
sys.exit(1)
"""
FIXED = APP.replace('.split(",")[0]', '.replace(",", "")')


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("eval"))
    project.write("app.py", APP)
    project.agentlog("run", "--", "python", "app.py", exits=1)
    project.said = project.agentlog("make-test", "heavy", "-o", "test_heavy.py").stderr
    return project


def judge(project, source, exits):
    project.write("app.py", source)
    command = ("replay", "--test", "test_heavy.recording.json", "--", "python", "app.py")
    return project.agentlog(*command, exits=exits).stderr


def test_it_is_for_that_task_and_not_for_anothers_error(made):
    source = (made.folder / "test_heavy.py").read_text()
    assert "def test_heavy_passes" in source
    assert "TimeoutError" not in source + made.said
    assert "heavy: failed (expected 1200, got 1)" in judge(made, APP, exits=1)


def test_it_passes_once_that_task_does_though_the_others_fail_and_make_other_calls(made):
    others_differ = FIXED.replace("weight(parcel).", 'weight(parcel if parcel == "heavy" else "new").')
    judge(made, others_differ.replace("sys.exit(1)", 'weight("unrecorded")'), exits=0)


def test_it_fails_if_the_task_is_no_longer_graded(made):
    ungraded = FIXED.replace("agentlog.outcome(", 'parcel == "heavy" or agentlog.outcome(')
    assert "heavy ended with no outcome" in judge(made, ungraded, exits=1)
