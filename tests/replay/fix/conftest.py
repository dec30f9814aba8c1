import pytest

from agentlog.journal import reader, store
from tests.programs import Project

RUN_EACH = """
import pathlib, runpy, sys, agentlog

for path in sorted(pathlib.Path().glob("case*.py")):
    with agentlog.session(task=path.name):
        try:
            runpy.run_path(str(path.absolute()))
        except Exception as error:
            agentlog.log_error(error)
            print(path.name, repr(error))
"""


@pytest.fixture(scope="session")
def crash_all(tmp_path_factory):
    """Runs programs, given by name as bytes, in one process. Gives the project, and each one's session."""

    def run(programs):
        project = Project(tmp_path_factory.mktemp("crashes"))
        for name, source in programs.items():
            (project.folder / name).write_bytes(source)
        project.write("each.py", RUN_EACH)
        done = project.run("python", "each.py", AGENTLOG="true")
        assert done.returncode == 0, done.stderr
        launch = store.launches(project.store)[0]
        sessions = reader.sessions_in(launch).values()
        return project, {info.task: (launch, info.id) for info in sessions if not info.root}

    return run
