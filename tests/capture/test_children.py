"""Processes and interpreters that a launched program starts."""

import json
import os
import shutil
import sys
import venv

import pytest

from agentlog.startup_hook import agentlog_standby
from tests.programs import LAUNCHER

LAUNCHERS = {"opentelemetry-instrument": (LAUNCHER,), "agentlog run": ("agentlog", "run", "--")}
under_each_launcher = pytest.mark.parametrize("launcher", LAUNCHERS.values(), ids=LAUNCHERS)

PARENT = """
import json, subprocess, sys
children = [subprocess.run(each, capture_output=True, text=True) for each in json.loads(sys.argv[1])]
print(json.dumps([[done.returncode, done.stdout, done.stderr] for done in children]))
"""

IDLE = """
import importlib.util, logging, sys, threading
logging.warning("low on disk")
assert importlib.util.find_spec("openai").origin.endswith("__init__.py")
assert logging.__spec__.origin == logging.__file__
print([name for name in sys.modules if name.partition(".")[0] in ("agentlog", "opentelemetry")])
print([each for each in sys.path if "startup_hook" in each or "auto_instrumentation" in each])
"""

FAILING = {
    "crash": "def share(crash): return 1 / crash\nshare(0)",
    "own_hook": "import sys\nsys.excepthook = lambda *_: None\ndef share(own_hook): 1 / own_hook\nshare(0)",
    "thread": "import threading\nthreading.Thread(target=lambda thread: 1 / thread, args=(0,)).start()",
    "task": "import asyncio\nasync def share(task): 1 / task\n"
    "async def main(): asyncio.create_task(share(0)); await asyncio.sleep(0.01)\nasyncio.run(main())",
    "logged": "import logging\nlogged = 0\ntry: 1 / logged\nexcept Exception: logging.exception('no share')",
}


def run_children(project, launcher, *commands, **variables):
    project.write("parent.py", PARENT)
    done = project.run(*launcher, "python", "parent.py", json.dumps(commands), **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@under_each_launcher
def test_a_child_with_nothing_to_record_loads_nothing_and_prints_as_untraced(project, launcher):
    venv.create(project.folder / "other", symlinks=True)
    pythons = ["other/bin/python", *filter(None, [shutil.which("python3", path="/usr/bin")])]
    commands = [[python, "-c", code] for python in pythons for code in ("print(1)", "1 / 0")]
    commands.append(["python", "-c", IDLE])
    traced = run_children(project, launcher, *commands)
    assert traced == run_children(project, (), *commands)
    assert traced[-1] == [0, "[]\n[]\n", "WARNING:root:low on disk\n"]


@under_each_launcher
def test_a_child_that_fails_is_recorded_with_its_locals_and_prints_as_untraced(project, launcher):
    project.write("scripts/queue.py", "print('not the standard queue')")
    commands = [["python", str(project.write(f"scripts/{name}.py", code))] for name, code in FAILING.items()]
    assert run_children(project, launcher, *commands) == run_children(project, (), *commands)
    assert [step.name for step in project.steps] == ["ZeroDivisionError"] * len(FAILING)
    for name in FAILING:
        assert f'"{name}":{{"t":"int","v":0}}'.encode() in project.stored_bytes()


def test_a_child_is_recorded_once_it_imports_an_sdk_a_named_tool_or_agentlog(project, model):
    project.write("tools.py", "print('loaded')\ndef lookup(key): return key")
    project.write("jobs/nightly.py", "def total(): return 3\ntotal()")
    ask = "import openai; openai.OpenAI().chat.completions.create(model='small', messages=[])"
    children = run_children(
        project,
        LAUNCHERS["agentlog run"],
        ["python", "-c", ask],
        ["python", "-c", "import tools; tools.lookup(1); print(tools.__spec__.name)"],
        ["python", "jobs/nightly.py"],
        ["python", "-c", "import agentlog; agentlog.log('by hand')"],
        AGENTLOG_TOOLS="tools:*,nightly:total",
        **model.environment,
    )
    assert children == [[0, "", ""], [0, "loaded\ntools\n", ""], [0, "", ""], [0, "", ""]]
    assert [step.name for step in project.steps] == ["small", "lookup", "total", "by hand"]


def test_a_child_starts_late_as_it_would_have_started_early(project):
    prepare = "import logging, os, warnings; logging.basicConfig(level=1); warnings.simplefilter('error'); "
    use = "; import agentlog; agentlog.tool(len)('plain-' + 'text')"
    changes = [
        "os.environ.clear()",
        "os.environ['AGENTLOG_VALUES'] = 'full'",
        "os.environ['AGENTLOG'] = 'no'",
    ]
    commands = [["python", "-c", prepare + change + use] for change in changes]
    children = run_children(project, LAUNCHERS["agentlog run"], *commands, AGENTLOG_VALUES="shapes")
    assert children == [[0, "", ""]] * 3
    assert [step.name for step in project.steps] == ["len", "len"]
    assert b"plain-text" not in project.stored_bytes()


@under_each_launcher
def test_other_instrumentations_still_reach_a_child(project, launcher):
    code = "import httpx; print(hasattr(httpx.HTTPTransport.handle_request, '__wrapped__'))"
    disabled = {"OTEL_PYTHON_DISABLED_INSTRUMENTATIONS": "openai"}
    assert run_children(project, launcher, ["python", "-c", code], **disabled) == [[0, "True\n", ""]]


def test_every_library_that_we_patch_ends_the_standby(project):
    code = """
    import agentlog, wrapt.importer
    agentlog.enable()
    print(*(name for name, hooks in wrapt.importer._post_import_hooks.items() if hooks))
    """
    project.write("app.py", code)
    patched = project.run("python", "app.py").stdout.split()
    # NumPy's seeds alone are no step, and joblib's resource tracker imports its pool though it runs no task.
    # Most command-line tools import click, and starting for each would slow them all.
    libraries = (*agentlog_standby.LIBRARIES, *sys.stdlib_module_names, "numpy", "joblib", "click")
    covered = tuple(f"{name}." for name in libraries)
    assert any(name.startswith("openai") for name in patched)
    assert [name for name in patched if not f"{name}.".startswith(covered)] == []


def test_a_timeout_shows_and_stops_a_child_on_standby(project):
    project.write("hang.py", "import time\ntime.sleep(600)")
    project.write(
        "app.py",
        """
        import signal, subprocess
        signal.signal(signal.SIGTERM, lambda *_: None)  # So that it stays to reap the child.
        subprocess.run(["python", "hang.py"])
        """,
    )
    project.agentlog("run", "--timeout", "8", "--", "python", "app.py", exits=124)
    dumps = {dump["threads"][0]["stack"][0]: dump["pid"] for dump in project.recording.facts("stacks")}
    with pytest.raises(ProcessLookupError):
        os.kill(dumps["hang.py:2 <module>"], 0)
    assert "hang.py:2 <module>" in project.context


@under_each_launcher
def test_the_programs_own_sitecustomize_runs_once_in_each_process(project, launcher):
    project.write("site/sitecustomize.py", "print('customized')")
    project.write(
        "app.py",
        """
        import sitecustomize, subprocess, sys
        print(sitecustomize.__file__.split("/")[-2], flush=True)
        subprocess.run([sys.executable, "-c", "import agentlog; agentlog.log('child')"])
        """,
    )
    # The launcher is a Python program too, so it is kept from the folder by a shell in between.
    done = project.run(*launcher, "sh", "-c", 'PYTHONPATH="$PYTHONPATH:$PWD/site" python app.py')
    assert (done.stdout.split(), done.stderr) == (["customized", "site", "customized"], "")
    assert [step.name for step in project.steps] == ["child"]


@under_each_launcher
def test_a_subinterpreter_is_left_idle(project, launcher):
    project.write(
        "app.py",
        """
        import sys
        interpreters = __import__("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
        code = "import agentlog; print(agentlog.is_enabled(), agentlog.tool(abs)(-1), flush=True)"
        interpreters.run_string(inner := interpreters.create(), code)
        interpreters.destroy(inner)
        """,
    )
    done = project.run(*launcher, "python", "app.py")
    assert (done.stdout, done.stderr) == ("False 1\n", "")
    assert len(project.recording.sessions) == 1
