import shutil

import pytest

from tests.backends import servers
from tests.pages import ROOT, following
from tests.test_pages import BAD, CRASH
from tests.trace_import.runs import laptop_beside

pytestmark = pytest.mark.backend


def test_a_run_goes_out_and_comes_back_as_the_two_pages_say(project, model, jaeger, phoenix):
    shutil.copy(ROOT / "examples/grader/app.py", project.folder)
    shutil.copy(ROOT / "collector-config.yaml", project.folder)
    model.script(BAD)
    collector = servers.Collector(project.folder, jaeger, phoenix.url)
    with following("production.md", project, **model.environment, **collector.variables) as page:
        page.replacing = {
            "otelcol-contrib": str(servers.CACHE / "collector"),
            "http://127.0.0.1:4318": collector.http_url,
        }
        with page.serving("otelcol-contrib", prints="Everything is ready"):
            page.type("opentelemetry-instrument", exits=1, prints=CRASH)
            assert len(jaeger.spans("grader", 3)) == len(phoenix.spans("grader", 3)) == 3

    laptop = laptop_beside(project)
    with following("importing.md", laptop) as page:
        session = project.recording.session.info.id
        page.replacing = {
            "http://localhost:16686": jaeger.url,
            "http://localhost:6006": phoenix.url,
            "4bf92f3577b34da6a3ce929d0e0e4736": project.steps[-1].first.trace,
            "sess_7c01e9d2": session,
        }
        shutil.copy(collector.file, laptop.folder)
        for command in ("agentlog import", "/trace/", "--session"):
            page.type(command, prints=session)
        page.type("agentlog context", prints=r'"origin":\[\{"var":"score","step":1')
