"""A failure that only reports that another process was stopped."""

from agentlog.views.why import why

START = """
import contextlib, multiprocessing, os, pathlib, signal, subprocess, sys, time
from concurrent.futures import ProcessPoolExecutor
from agentlog import tool

@tool
def embed(document):
    if document == "empty":
        raise ValueError("nothing to embed")
    if document == "slow":
        pathlib.Path("began").touch()
        time.sleep(60)
    while document == "huge, later" and not os.path.exists("began"):
        time.sleep(0.01)
    if document.startswith("huge"):
        os.kill(os.getpid(), signal.SIGKILL)
    return [0.5]

def work(document):
    with contextlib.suppress(ValueError):
        return embed(document)

def in_pool(workers, *documents):
    # Other start methods add workers on demand, and the pool may not watch the newest at once.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
        list(pool.map(work, documents))

if __name__ == "__main__":
"""


def cited(verdict):
    return sorted(one["text"] for one in verdict["evidence"])


def test_the_call_that_a_dead_worker_was_in_is_listed_and_not_an_error_that_it_had_caught(project):
    project.launch(START + "    in_pool(1, 'short', 'empty', 'huge')", exits=1)
    verdict = why(project.recording)

    assert (verdict["step"], verdict["leads"]) == (None, [])
    assert cited(verdict) == ['given document="huge", incomplete']


def test_the_calls_of_all_busy_workers_are_listed(project):
    project.launch(START + "    in_pool(2, 'slow', 'huge, later')", exits=1)
    verdict = why(project.recording)

    assert (verdict["step"], verdict["leads"]) == (None, [])
    assert verdict["reason"] == "cannot tell: a process died, which cut off 2 steps below"
    assert cited(verdict) == ['given document="huge, later", incomplete', 'given document="slow", incomplete']


def test_the_call_that_a_killed_child_process_was_in_is_named(project):
    child = "subprocess.run([sys.executable, __file__, 'child'], check=True)"
    project.launch(START + f"    embed('huge') if sys.argv[1:] else {child}", exits=1)
    verdict = why(project.recording)

    assert (verdict["kind"], verdict["name"]) == ("never_returned", "embed")
    assert verdict["symptom"]["error"].startswith("CalledProcessError")


def test_a_call_in_another_process_than_the_one_that_timed_out_is_not_named(project):
    ending = """
    if sys.argv[1:]:
        embed("slow")
    watcher = subprocess.Popen([sys.executable, __file__, "watch"])
    while not os.path.exists("began"):
        time.sleep(0.01)
    try:
        tool("convert")(lambda: subprocess.run(["sleep", "60"], timeout=0.1))()
    finally:
        watcher.kill()
"""
    project.launch(START + ending, exits=1)
    assert why(project.recording)["name"] == "convert"
