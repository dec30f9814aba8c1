import itertools
import os
import shutil
from pathlib import Path

import pytest

from agentlog.journal import lookup, notices, quota, reader, store

CAP = 1_000_000
PRELUDE = """
import os, sys, agentlog
echo = agentlog.tool("echo")(lambda text: text)

def on_disk():
    total = 0
    for folder, _, names in os.walk(".agentlog"):
        for name in ["", *names]:
            try:
                status = os.stat(os.path.join(folder, name))
            except FileNotFoundError:
                continue
            total += max(status.st_size, status.st_blocks * 512)
    return total

def fail():
    try:
        agentlog.tool("broken")(lambda divisor: 1 / divisor)(0)
    except ZeroDivisionError:
        pass
"""


def run(project, source, **variables):
    project.write("prelude.py", PRELUDE)
    project.write("app.py", source)
    done = project.run("python", "app.py", **{"AGENTLOG": "true", "AGENTLOG_MAX_MB": 1, **variables})
    assert (done.returncode, done.stderr) == (0, "")
    return [int(word) for word in done.stdout.split()]


def test_an_endless_session_keeps_its_newest_steps_and_its_failure(project):
    sizes = run(
        project,
        """
        from prelude import *
        fail()
        for n in range(2500):
            echo(f"{n} " + "word " * 60)
            if n % 20 == 0:
                print(on_disk())
        """,
    )
    assert CAP * 0.6 < max(sizes) <= CAP
    recording = project.recording
    assert recording.dropped
    assert recording.steps[0].failure.error.type == "ZeroDivisionError"
    assert [step.number for step in recording.steps[-300:]] == list(range(2202, 2502))
    assert notices.DROPPED in project.context


def test_many_small_sessions_fit_with_flat_open_files_and_the_failed_one_stays(project):
    *sizes, opened = run(
        project,
        """
        from prelude import *
        with agentlog.session("unlucky", "task"):
            fail()
        for n in range(1500):
            if n < 750:
                with agentlog.session("ended", str(n)):
                    echo(n)
            else:
                agentlog.start_session("never ended", str(n))
                echo(n)
            if n % 25 == 0:
                print(on_disk())
        print(len(os.listdir("/dev/fd")))
        """,
    )
    assert max(sizes) <= CAP
    assert opened < 30
    assert project.recording.dropped
    assert (project.steps[0].session.info.agent, project.steps[-1].result.data) == ("unlucky", 1499)


def test_many_launches_fit_and_only_our_files_of_runs_that_went_well_are_removed(project):
    mine = [
        project.write(f".agentlog/{name}", "mine")
        for name in (
            "notes.md",
            "sessions/keep/sess_1.1.jsonl",
            "sessions/20200101T000000.000000-sess_1/a.txt",
        )
    ]
    outside = project.write("elsewhere/sess_2.1.jsonl", "mine")
    (project.store / "sessions/20200101T000000.000000-sess_2").symlink_to(outside.parent)
    for path in (mine[2].parent, outside.parent):
        os.utime(path, (0, 0))
    sizes = run(
        project,
        """
        from prelude import *
        import signal
        from agentlog_exporters import ContextSpanExporter
        from agentlog.capture.tools import arguments
        from agentlog.capture import lifecycle
        from agentlog.capture.provider import tracers
        from agentlog.views import tokens
        tokens.estimate("warm")
        tracers.tracer()
        os.environ["PATH"] = ""  # No git to wait for.
        for n in range(30):
            if not os.fork():
                # As a new launch, but without the cost of a new interpreter.
                ContextSpanExporter()
                fail() if n == 0 else [echo(n), echo("word " * 3000)]
                os.kill(os.getpid(), signal.SIGKILL) if n == 1 else lifecycle.close()
                os._exit(0)
            os.wait()
            print(on_disk(), flush=True)
        """,
        AGENTLOG=None,
        AGENTLOG_MAX_TOKENS=200,
    )
    assert max(sizes) <= CAP
    assert {path.read_text() for path in (*mine, outside)} == {"mine"}
    kept = [reader.read(each).steps[0] for each in store.launches(project.store) if reader.root_of(each)]
    assert [step.result and step.result.data for step in (kept[0], *kept[-2:])] == [29, 1, None]
    assert 8 < len(kept) < 25


def test_the_cap_holds_with_several_writers_and_an_idle_session_loses_nothing(project):
    sizes = run(
        project,
        """
        from prelude import *
        echo("before the workers")
        for worker in range(6):
            if not os.fork():
                for n in range(400):
                    echo("word " * 200)
                    if n % 20 == 0:
                        os.write(1, b"%d " % on_disk())
                os._exit(0)
        assert [os.wait()[1] for worker in range(6)] == [0] * 6
        """,
    )
    assert max(sizes) <= CAP
    assert project.steps[0].result.data == "before the workers"


def test_a_store_with_room_is_not_measured_at_start_up(project):
    run(project, "import prelude; prelude.echo(1)", AGENTLOG_MAX_MB=None)
    (first,) = store.launches(project.store)
    listed = run(
        project,
        f"""
        import os, sys
        seen, LISTING = [], ("os.scandir", "os.listdir")
        sys.addaudithook(lambda name, args: name in LISTING and seen.append(str(args[0])))
        import prelude
        prelude.echo(2)
        print(sum(path.endswith(("sessions", {first.name!r})) for path in seen))
        """,
        AGENTLOG_MAX_MB=None,
    )
    assert listed == [0]
    assert not project.recording.dropped


def test_failed_sessions_are_taken_whole_out_of_the_segments_that_they_shared(project):
    run(
        project,
        """
        from prelude import *
        rules = {"role": "system", "content": "Be brief. " * 30}
        for n in range(1200):
            with agentlog.session("request", f"r{n}"):
                with agentlog.llm_call("model", [rules, {"role": "user", "content": f"ask {n}"}]) as call:
                    call["response"] = "word " * 100
                if n % 100 == 7:
                    fail()
        """,
    )
    assert project.recording.dropped
    assert "r8" not in {log.info.task for log in project.recording.sessions.values()}
    for n in range(7, 1200, 100):
        recording = lookup.load(project.store, f"r{n}")
        assert ([step.status for step in recording.steps], recording.notices) == (["ok", "error"], {})
        body = recording.steps[0].request_body().decode()
        assert "Be brief." in body
        assert f"ask {n}" in body


def on_disk(folder):
    return sum(max(each.lstat().st_size, each.lstat().st_blocks * 512) for each in folder.rglob("*"))


def fill_with_format_1(folder):
    """One run of 3,000 small files, of which one failed, and 600 small runs."""
    (released,) = (Path(__file__).parent / "formats/1/sessions").iterdir()
    server = Path(shutil.copytree(released, folder / "sessions" / released.name))
    child = (server / "sess_638b9210c30215.1.jsonl").read_text()
    for n in range(3000):
        (server / f"sess_{n:014x}.1.jsonl").write_text(child.replace("638b9210c30215", f"{n:014x}"))
    (server / f"sess_{5:014x}.1.failed").touch()
    for n in range(600):
        small = store.launch_folder(folder, f"sess_{n:08x}", n * 10**9)
        small.mkdir()
        (small / f"sess_{n:08x}.1.jsonl").write_text(child.replace("638b9210c30215", f"{n:08x}"))
    return server


@pytest.mark.parametrize("usage", [None, "0" * 20, "9" * 20 + "\n{junk"])
def test_short_processes_share_the_sweep_of_a_store_of_small_files_whatever_its_total_says(tmp_path, usage):
    server, cap = fill_with_format_1(tmp_path), 4_000_000
    if usage:
        (tmp_path / store.USAGE_FILE).write_text(usage)
    counts = []
    for _ in range(150):
        process = quota.Quota(tmp_path, cap)
        process.spend(1)
        process.catch_up(1)
        counts.append(len(os.listdir(server)) + len(os.listdir(server.parent)))
    assert cap * 0.5 < on_disk(tmp_path) < cap * 0.85
    assert max(before - after for before, after in itertools.pairwise(counts)) < 600
    assert reader.read(server, f"sess_{5:014x}").steps[0].name == "checked"
    assert reader.read(server).dropped


def test_a_run_with_a_small_cap_spares_the_crashed_runs_that_fit(project):
    project.launch("import agentlog\nagentlog.tool(lambda: 1 / 0)()", exits=1)
    (crashed,) = store.launches(project.store)
    source = "from prelude import *\nfor n in range(100): echo('word ' * 2000)\nprint(on_disk())"
    assert run(project, source, AGENTLOG_MAX_MB=None)[0] > CAP
    assert run(project, source)[0] <= CAP
    recording = reader.read(crashed)
    assert (recording.steps[0].failure.error.type, recording.notices) == ("ZeroDivisionError", {})
