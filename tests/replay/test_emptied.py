import pytest

from agentlog.replay.made_tests.emptied import emptied_code
from agentlog.replay.script import Crash, Place, Script

PLACES = [Place("app.py", "Job.run"), Place("app.py", "<module>")]
SCRIPT = Script(format=2, session="s", crash=Crash(type="KeyError", places=PLACES))


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("", "app.py"),
        ("pass", "app.py"),
        ("import sys\nsys.exit(0)\nwork()", "app.py"),
        ("class Job:\n def run(self): work()", "app.py"),
        ("import os\nif __name__ == '__main__':\n pass", "app.py"),
        ("class Job:\n def run(self):\n  'Runs.'\n  ...\nJob().run()", "Job.run in app.py"),
        ("class Job:\n async def run(self):\n  return\n  work()\nstart()", "Job.run in app.py"),
        ("class Job:\n def run(self): return work()\nJob().run()", None),
        ("def run(): pass\nrenamed()", None),
        ("import sys\nsys.exit(main())", None),
        ("import the_real_program", None),
    ],
)
def test_code_that_does_nothing_is_told_from_code_that_was_fixed(tmp_path, source, found):
    (tmp_path / "app.py").write_text(source)
    assert emptied_code(SCRIPT, ["python", "app.py"], tmp_path) == found
