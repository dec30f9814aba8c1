"""CI also runs this with the old pytest of requirements/oldest.in."""

import pluggy

IS_TOO_OLD = tuple(map(int, pluggy.__version__.split(".")[:2])) < (1, 2)


def test_the_plugin_does_no_harm_and_its_flag_works_or_says_what_it_needs(project):
    project.write("test_sum.py", "def test_sum(): assert 1 + 1 == 3")
    command, alone = ("pytest", "-p", "agentlog", "-q"), {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    plain = project.run(*command, **alone)
    assert (plain.returncode, plain.stderr, "1 failed" in plain.stdout) == (1, "", True)
    flagged = project.run(*command, "--agentlog", **alone)
    said = "--agentlog needs pytest>=7 and pluggy>=1.2" if IS_TOO_OLD else "# agentlog debug context"
    assert (flagged.returncode, said in flagged.stdout + flagged.stderr) == (4 if IS_TOO_OLD else 1, True)
