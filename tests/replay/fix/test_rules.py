import subprocess

import pytest

from agentlog.replay.fix.fixer import fix_session
from agentlog.replay.fix.rules import RULES
from tests.replay.fix.crashes import DECLINED, MENDED, PRELUDE

CASES = {f"case {rule} {at}.py": (rule, *case) for rule in MENDED for at, case in enumerate(MENDED[rule])}
DOUBTS = {f"case_doubt{at}.py": case for at, case in enumerate(DECLINED)}


@pytest.fixture(scope="module")
def mended(crash_all):
    """Each program's fix, and what still crashed once git had applied them all."""
    sources = {name: case[-2] for name, case in (CASES | DOUBTS).items()}
    project, sessions = crash_all({name: f"{PRELUDE}{text}\n".encode() for name, text in sources.items()})
    fixes = {name: fix_session(*session) for name, session in sessions.items()}
    patch = "".join(fix.code for fix in fixes.values())
    subprocess.run(["git", "apply"], input=patch, text=True, cwd=project.folder, check=True)
    return fixes, project.run("python", "each.py").stdout


def test_every_rule_has_cases():
    assert list(MENDED) == list(RULES)


@pytest.mark.parametrize("name", CASES)
def test_the_patch_makes_the_program_give_the_right_answer(mended, name):
    (fixes, still_crashing), (rule, _, line) = mended, CASES[name]
    assert fixes[name].by == rule, fixes[name].explanation
    assert line in fixes[name].code
    assert name not in still_crashing, fixes[name].code


@pytest.mark.parametrize("name", DOUBTS)
def test_without_a_sound_fix_there_is_no_code_but_a_place_to_look(mended, name):
    fixes, still_crashing = mended
    assert (fixes[name].code, name in still_crashing) == ("", True)
    assert DOUBTS[name][1] in fixes[name].explanation
    assert f"Look at {name}:" in fixes[name].explanation
