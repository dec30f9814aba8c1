"""The short cuts that keep the suite quick give what a fresh process gives."""

import pytest

from tests.conftest import SLOW_PATHS
from tests.programs import LAUNCHER

CRASH = """
import atexit, os, sys, agentlog
atexit.register(print, "exit hooks ran")
print(__name__, sys._getframe().f_back, sys.argv, sys.path, sorted(os.listdir("/dev/fd")), sys.stdin.read())
agentlog.tool(int)("x")
"""


def test_a_fork_crashes_as_a_fresh_interpreter_does(project):
    forked = project.launch(CRASH, exits=1)
    errors = project.lines("error")
    fresh = project.run(LAUNCHER, "python", "app.py")
    assert forked.stdout == fresh.stdout
    assert forked.stderr.splitlines()[-1] == fresh.stderr.splitlines()[-1]
    assert errors == project.lines("error") != []


@pytest.mark.parametrize("words", [("context",), ("show", "latest", "99")])
def test_a_command_prints_the_same_in_this_process(project, words):
    project.launch(CRASH, exits=1)
    fresh = project.run("agentlog", *words)
    here = project.agentlog(*words, exits=fresh.returncode)
    assert (here.stdout, here.stderr) == (fresh.stdout, fresh.stderr) != ("", "")


def test_no_slow_path_has_been_renamed(pytestconfig):
    assert [path for path in SLOW_PATHS if not (pytestconfig.rootpath / path).exists()] == []
