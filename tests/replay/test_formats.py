"""Each folder in formats/ is a program and its made test, as that format's release wrote them."""

import shutil
from pathlib import Path

import pytest

FORMATS = sorted((Path(__file__).parent / "formats").iterdir())


@pytest.mark.parametrize("made", FORMATS, ids=lambda folder: folder.name)
def test_a_made_test_of_every_released_format_fails_with_the_bug_and_passes_with_the_fix(project, made):
    shutil.copytree(made, project.folder, dirs_exist_ok=True)
    pytest_command = ("python", "-m", "pytest", "-q", "test_limit.py")

    with_bug = project.run(*pytest_command, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert with_bug.returncode == 1
    assert "The program fails on the recording" in with_bug.stdout
    assert "can only concatenate str" in with_bug.stdout

    project.write("app.py", (made / "app.py").read_text().replace('row["limit"]', 'int(row["limit"])'))
    fixed = project.run(*pytest_command, "-s", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert fixed.returncode == 0, fixed.stdout
    assert "1250" in fixed.stdout
