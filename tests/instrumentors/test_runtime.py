import sys

import pytest

FAILURES = """
import asyncio, gc, logging, multiprocessing, sys, threading
from multiprocessing.pool import ThreadPool
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

def fail(place):
    raise ValueError(place)

async def fail_later(place):
    fail(place)

class Doomed:
    def __del__(self): fail("finalizer")

async def forget():
    global kept
    kept = asyncio.create_task(fail_later("kept task"))
    asyncio.create_task(fail_later("dropped task"))
    asyncio.get_running_loop().call_soon(fail, "callback")
    awaited = asyncio.create_task(fail_later("handled task"))
    await asyncio.sleep(0.01)
    await asyncio.gather(awaited, return_exceptions=True)

def in_thread(place):
    thread = threading.Thread(target=fail, args=(place,))
    thread.start(); thread.join()

if __name__ == "__main__":
    for method in ("fork", "spawn"):
        child = multiprocessing.get_context(method).Process(target=fail, args=(method,))
        child.start(); child.join()
        print(child.exitcode)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        print(repr(pool.submit(fail, "process executor").exception()))
    for place, make in [("process pool", multiprocessing.Pool), ("thread pool", ThreadPool)]:
        with make(1) as pool:
            pool.map_async(fail, [place]).wait()
    with ThreadPoolExecutor() as pool:
        pool.submit(fail, place="thread executor")
        pool.submit(int, "no frame of the program's")
    in_thread("thread")
    threading.excepthook = lambda failed: print("their hook saw", failed.exc_value)
    in_thread("thread under their hook")
    asyncio.run(forget())
    Doomed()
    for _ in range(3):
        try:
            fail("logged")
        except ValueError:
            logging.exception("gave up on %s", "it")
    sys.excepthook = lambda kind, error, _: print("their hook saw", error)
    fail("main under their hook")
"""


def test_failures_are_captured_wherever_they_surface_and_the_program_sees_no_change(project):
    traced = project.launch(FAILURES, exits=1)
    untraced = project.run("python", "app.py")
    assert traced.stdout == untraced.stdout
    assert sorted(line for line in traced.stderr.splitlines() if line.startswith("ValueError")) == sorted(
        line for line in untraced.stderr.splitlines() if line.startswith("ValueError")
    )
    failed = [step for step in project.steps if step.tag == "error"]
    assert sorted((step.failure.error.message, step.fields["how"]) for step in failed) == [
        ("callback", "in a task"),
        ("dropped task", "in a task"),
        ("finalizer", "unraisable"),
        ("fork", "uncaught"),
        ("kept task", "in a task"),
        *[("logged", "logged")] * 3,
        ("main under their hook", "uncaught"),
        ("process executor", "in a pool"),
        ("process pool", "in a pool"),
        ("spawn", "uncaught"),
        ("thread", "in a thread"),
        ("thread executor", "in a pool"),
        ("thread pool", "in a pool"),
        ("thread under their hook", "in a thread"),
    ]
    for step in failed:
        if step.failure.error.message != "logged":
            assert step.failure.error.frames[0].values["place"].data == step.failure.error.message
    assert project.lines()[0]["err_msg"] == "main under their hook"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_work_handed_to_threads_and_processes_nests_under_the_step_that_handed_it(project, method):
    project.write("child.py", "import agentlog\nagentlog.tool(str)('subprocess')")
    project.launch(
        f"""
        import multiprocessing, subprocess, sys, threading, agentlog
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

        @agentlog.tool
        def work(where): return where

        @agentlog.trace
        def first():
            processes.submit(work, "first's task").result()

        @agentlog.trace
        def second():
            for kind, where in [(context.Process, "process"), (threading.Thread, "thread")]:
                worker = kind(target=work, args=(where,))
                worker.start(); worker.join()
            threads.submit(work, "thread task").result()
            processes.submit(work, "process task").result()
            subprocess.run([sys.executable, "child.py"])

        if __name__ == "__main__":
            context = multiprocessing.get_context({method!r})
            with ProcessPoolExecutor(1, context) as processes, ThreadPoolExecutor(1) as threads:
                first()
                with agentlog.session("agent", "turn"):
                    second()
                threads.submit(work, "later").result()
        """
    )
    tools = {step.result.data: step for step in project.steps if step.tag == "tool"}
    assert {where: step.parent and step.parent.name for where, step in tools.items()} == {
        "first's task": "first",
        **dict.fromkeys(["process", "thread", "thread task", "process task", "subprocess"], "second"),
        "later": None,
    }
    turn = tools["thread"].session.info
    assert (turn.agent, tools["thread task"].session.info.id) == ("agent", turn.id)
    assert tools["subprocess"].session.info.parent == tools["process"].session.info.parent == turn.id


def test_a_child_that_turns_agentlog_on_itself_records_its_crash_and_ends_its_run(project):
    project.write(
        "app.py",
        """
        import multiprocessing, traceback

        def work(count):
            import agentlog
            agentlog.enable()
            try:
                int("handled")
            except ValueError:
                traceback.print_exc()
            return count / agentlog.tool(int)()

        child = multiprocessing.get_context("fork").Process(target=work, args=(3,))
        child.start(); child.join()
        """,
    )
    project.run(sys.executable, "app.py")
    assert [line["err"] for line in project.lines() if line["tag"] == "error"] == ["ZeroDivisionError"]
    assert "had not ended" not in project.context


def test_a_failure_in_code_that_runpy_ran_causes_no_warning(project):
    project.write("job.py", "rate = 0\n1 / rate")
    done = project.launch(
        """
        import contextlib, runpy, warnings, agentlog
        warnings.simplefilter("always")
        with contextlib.suppress(ZeroDivisionError):
            agentlog.tool(runpy.run_path)("job.py")
        """
    )
    assert project.steps[0].failure.error.frames[0].code == "1 / rate"
    assert done.stderr == ""


def test_warnings_and_json_records_become_steps_and_still_print(project):
    done = project.launch(
        """
        import json, logging

        class Costly:
            def __str__(self): print("formatted"); return "costly"

        log = logging.getLogger("app")
        log.warning("slow: %s", Costly(), extra={"attempt": 2})
        logging.basicConfig(level="INFO", format="%(message)s")
        log.info("ordinary")
        log.info(json.dumps({"stage": "decision", "confidence": 0.4, "msg": "chose"}))
        log.info({"stage": "parse"})
        log.debug(json.dumps({"below": "the level"}))
        """
    )
    assert done.stdout == "formatted\n"
    assert done.stderr.startswith("slow: costly\nordinary\n")
    assert [(step.name, {key: value.data for key, value in step.args.items()}) for step in project.steps] == [
        ("slow: costly", {"attempt": 2}),
        ("chose", {"stage": "decision", "confidence": 0.4}),
        ("app", {"stage": "parse"}),
    ]
    assert project.steps[0].fields == {"level": "WARNING", "logger": "app"}
