"""Failures in notebooks, other event loops and other test runners."""

import pytest

CELLS = [
    "QUEUES = {'billing': 1}\ndef route(label):\n    return QUEUES[label]",
    "%no_such_magic",
    "import agentlog; agentlog.enable(); label = 'refund'\nroute(label)",
]
IPYTHON = """
from IPython.core.interactiveshell import InteractiveShell
for cell in CELLS:
    InteractiveShell.instance().run_cell(cell, store_history=True)
print(open(".agentlog/context.md").read(), file=open("seen.md", "w"))
"""
JUPYTER = """
from jupyter_client.manager import start_new_kernel
kernel, client = start_new_kernel()
try:
    for cell in CELLS:
        client.execute_interactive(cell, stop_on_error=False, timeout=120, output_hook=id)
    print(open(".agentlog/context.md").read(), file=open("seen.md", "w"))
finally:
    kernel.shutdown_kernel()
"""


@pytest.mark.slow
@pytest.mark.parametrize(("name", "is_behind"), [("total", True), ("other", False)])
def test_a_name_that_a_failed_cell_was_to_set_leads_back_to_it(project, name, is_behind):
    cells = ["import agentlog; agentlog.enable()", "total = int('ten')", f"print({name})"]
    project.write("app.py", f"CELLS = {cells}" + IPYTHON)
    project.run("python", "app.py", IPYTHONDIR=project.folder / "ipython")
    assert ("Behind it: step 1: ValueError" in project.agentlog("why").stdout) == is_behind


@pytest.mark.slow
@pytest.mark.parametrize("host", [IPYTHON, JUPYTER], ids=["ipython", "jupyter"])
def test_a_cell_that_raises_is_a_crash_and_the_context_has_it_at_once(project, host):
    project.write("app.py", f"CELLS = {CELLS}" + host)
    done = project.run(
        "python", "app.py", IPYTHONDIR=project.folder / "ipython", JUPYTER_RUNTIME_DIR=project.folder
    )
    assert done.returncode == 0, done.stderr
    (step,) = project.steps
    raised, cell = [frame for frame in step.failure.error.frames if frame.own][:2]
    assert (step.fields["how"], raised.code) == ("uncaught", "return QUEUES[label]")
    assert (cell.code, set(cell.values | cell.locals)) == ("route(label)", {"label", "QUEUES"})
    assert "return QUEUES[label]" in (project.folder / "seen.md").read_text()
    assert "KeyError: 'refund'" in project.agentlog("why").stdout


LOOKUP = "import agentlog; agentlog.enable(); names = {}\n@agentlog.tool\ndef find(key): return names[key]"
MEND = ["find('a')", "names['a'] = 1", "find('a')\nprint(1)"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "symptom"),
    [
        (MEND, None),
        ([*MEND, "1 / 0"], "ZeroDivisionError"),
        (["find('a')", "1 / 0"], "ZeroDivisionError"),
        (["%%capture\n1 / 0"], "ZeroDivisionError"),
        (["1 / 0", "%%writefile kept.py\n1 / 0"], "ZeroDivisionError"),
    ],
)
def test_a_notebook_is_judged_by_the_last_failure_that_stands(project, cells, symptom):
    project.write("app.py", f"CELLS = {[LOOKUP, *cells]}" + IPYTHON)
    project.run("python", "app.py", IPYTHONDIR=project.folder / "ipython")
    why, failures, sessions = (project.agentlog(view).stdout for view in ("why", "failures", "sessions"))
    assert "KeyError" not in why.partition("\n\n")[0] + failures
    assert (f"Symptom: step {len(project.steps)}: {symptom}" in why) == bool(symptom)
    assert ("1 of 1 failed" in failures, " error " in sessions) == (bool(symptom), bool(symptom))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cell", "source", "failed"),
    [
        ("c2", "names['b'] = 1; find('b')", 0),
        ("c2", "print(names)", 1),
        ("c3", "names['a'] = 1\nfind('a')", 1),
    ],
)
def test_an_edited_cell_resolves_its_failure_if_it_still_makes_its_calls(project, cell, source, failed):
    cells = [("c1", LOOKUP), ("c2", "find('a')"), (cell, source)]
    script = IPYTHON.replace("for cell in", "for name, cell in").replace("(cell,", "(cell, cell_id=name,")
    project.write("app.py", f"CELLS = {cells}" + script)
    project.run("python", "app.py", IPYTHONDIR=project.folder / "ipython")
    assert f"{failed} of 1 failed" in project.agentlog("failures").stdout
    why = project.agentlog("why").stdout
    assert ("Cause: step 1 (find)" in why, "raised the old error" in why) == (bool(failed), False)


ASYNCIO = """
import asyncio, uvloop
kept = []

async def fail(text):
    work(text)

async def main():
    asyncio.get_running_loop().set_exception_handler(lambda loop, details: None)
    kept.append(asyncio.create_task(fail("kept")))
    asyncio.create_task(fail("dropped"))
    await asyncio.sleep(0.01)

uvloop.run(main())
"""
GEVENT = """
import gevent
gevent.joinall([gevent.spawn(work, "kept"), gevent.spawn(work, "dropped")])
"""


@pytest.mark.parametrize("loop", [ASYNCIO, GEVENT], ids=["uvloop", "gevent"])
def test_a_task_that_nobody_waits_for_fails_on_any_loop(project, loop):
    project.launch("def work(text):\n    return int(text)\n" + loop)
    assert {step.fields["how"] for step in project.steps} == {"in a task"}
    texts = [step.failure.error.frames[0].values["text"].data for step in project.steps]
    assert sorted(texts) == ["dropped", "kept"]


PLAIN_SERVER = """
import contextlib, http.server, threading, urllib.request

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/left":
            raise BrokenPipeError
        int(self.path)

server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
for path in ("/left", "/seven"):
    with contextlib.suppress(OSError):
        urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}{path}")
"""


def test_a_handler_of_the_standard_server_fails_unless_its_client_left(project):
    assert "Traceback" in project.launch(PLAIN_SERVER).stderr
    assert [step.failure.error.type for step in project.steps] == ["ValueError"]


PRINTS = """
import pickle, traceback
pickle.dumps(traceback.print_exc)
try:
    int("seven")
except ValueError:
    traceback.print_exc()
"""


@pytest.mark.parametrize("code", [0, 1])
def test_an_exception_that_the_program_prints_is_recorded_at_a_failing_exit(project, code):
    assert project.launch(f"{PRINTS}raise SystemExit({code})", exits=code).stderr.count('File "') == 1
    assert [step.failure.error.type for step in project.steps] == ["ValueError"] * code


@pytest.mark.parametrize(
    ("ending", "errors"),
    [
        ("print(count)", ["ValueError", "NameError"]),
        ("    raise", ["ValueError"]),
        ("    raise RuntimeError('no count')", ["RuntimeError"]),
    ],
)
def test_it_is_recorded_at_a_crash_too_unless_that_holds_it(project, ending, errors):
    project.launch(PRINTS + ending, exits=1)
    assert [step.failure.error.type for step in project.steps] == errors
    assert project.lines("error")[0]["err"] == errors[-1]


def test_it_is_left_out_if_only_the_crash_shows_that_it_holds_a_secret(project):
    program = """
        import traceback

        def port_in(line):
            try:
                return int(line.partition(":")[2])
            except ValueError:
                traceback.print_exc()

        def connect(line):
            password = line.partition(":")[2]
            raise ConnectionError(len(password))

        connect(port_in("ada:" + "77-esroh-Tr0ub4dor"[::-1]) or "ada:" + "77-esroh-Tr0ub4dor"[::-1])
    """
    project.launch(program, exits=1)
    assert project.steps[-1].failure.error.type == "ConnectionError"
    assert b"rod4bu0rT" not in project.stored_bytes()


UNIT_TESTS = """
import unittest, agentlog

@agentlog.tool
def price(item):
    return {"tea": 3}[item]

class Prices(unittest.TestCase):
    def test_passes(self):
        with self.assertRaises(KeyError):
            price("expected")

    def test_fails(self):
        total = price("tea")
        self.assertEqual(total, 4)

    def test_each(self):
        for item in ("tea", "gin"):
            with self.subTest(item):
                price(item)

    @unittest.expectedFailure
    def test_known(self):
        self.fail()

class Later(unittest.IsolatedAsyncioTestCase):
    async def test_raises(self):
        price("rum")

class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise OSError("no database")

    def test_never(self):
        pass

unittest.main()
"""


def test_unittest_gives_each_test_a_session_and_its_failure(project):
    project.launch(UNIT_TESTS, exits=1)
    errors = [step for step in project.steps if step.tag == "error"]
    assert [(step.session.info.task, step.name, step.fields["how"]) for step in errors] == [
        ("app.py::Later::test_raises", "KeyError", "failed its test"),
        ("app.py::Prices::test_each", "KeyError", "failed its test"),
        ("app.py::Prices::test_fails", "AssertionError", "failed its test"),
        (None, "OSError", "failed its test's set-up"),
    ]
    assert '"expected"' not in "".join(str(line) for line in project.lines("error")).replace("'", '"')
    assert '"total":{"t":"int","v":3' in project.agentlog("context", "test_fails").stdout
    alone = project.agentlog("replay", "test_fails", exits=1).stderr
    assert "Ran 1 test" in alone
    assert "3 != 4" in alone


@pytest.mark.slow
def test_a_test_whose_worker_dies_has_failed_with_its_steps(project):
    source = """
        import os, agentlog

        @agentlog.tool
        def render(page):
            os._exit(9)

        def test_dies():
            render(7)

        def test_lives():
            pass
    """
    project.write("test_pages.py", source)
    assert project.run("pytest", "--agentlog", "-n", "1").returncode == 1
    (error,) = project.lines("error")
    assert (error["err"], error["how"]) == ("WorkerCrashed", "failed its test")
    context = project.agentlog("context", "test_dies").stdout
    assert "WorkerCrashed" in context
    assert '"tool":"render"' in context
