"""Whatever fails around agentlog, the program goes on as it would, and the user gets one line."""

import socket

import pytest

PROGRAM = """
import logging, os, random, resource, shutil, sys, agentlog
logging.basicConfig(level=logging.DEBUG, stream=sys.stdout)
random.seed(1)
double = agentlog.tool("double")(lambda n: 2 * n)
double(0)
{trouble}
total = sum(double(n) for n in range(600))
try:
    double(None)
except TypeError:
    pass
print(total, random.random())
"""
OUTPUT = "359400 0.13436424411240122\n"

STORE_TROUBLES = {
    "full": ("resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))", {}, "File too large"),
    "under a file": ("", {"AGENTLOG_DIR": "app.py/store"}, "cannot write to"),
    "read-only": (
        "os.closerange(3, 64); os.system('chmod -R a-w .agentlog'); os.getuid() or os.seteuid(65534)",
        {},
        "Permission denied",
    ),
    "deleted": ("shutil.rmtree('.agentlog')", {}, "was deleted"),
}


@pytest.mark.parametrize(("trouble", "variables", "cause"), STORE_TROUBLES.values(), ids=STORE_TROUBLES)
def test_trouble_with_the_store_costs_one_line(project, trouble, variables, cause):
    done = project.launch(PROGRAM.format(trouble=trouble), PYTHONDONTWRITEBYTECODE=1, **variables)
    assert done.stdout == OUTPUT
    (line,) = done.stderr.splitlines()
    assert line.startswith("agentlog: ")
    assert cause in line


def test_a_program_that_runs_out_of_files_loses_no_step_and_is_not_told_that_it_did(project):
    source = """
        import os, resource, agentlog
        ping = agentlog.tool("ping")(lambda: "pong")
        ping()
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))
        kept = []
        while ping():
            print("pinged")
            kept.append(open(os.devnull))
    """
    done = project.launch(source, exits=1)
    assert "lost" not in done.stderr
    assert sum(step.tag == "tool" for step in project.steps) == 1 + done.stdout.count("pinged")
    assert "Too many open files: '/dev/null'" in project.agentlog("context").stdout


@pytest.mark.parametrize("is_early", [True, False])
def test_a_deleted_working_directory_costs_one_line_and_stays_deleted(project, is_early):
    app = project.write("app.py", PROGRAM.format(trouble="" if is_early else "shutil.rmtree(os.getcwd())"))
    script = f"mkdir gone && cd gone && {'rmdir ../gone &&' * is_early} python {app}"
    done = project.run("sh", "-c", script, AGENTLOG="true")
    assert (done.returncode, done.stdout) == (0, OUTPUT), done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not (project.folder / "gone").exists()


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
@pytest.mark.parametrize("is_hanging", [False, True])
def test_a_dead_or_hanging_endpoint_costs_one_line(project, protocol, is_hanging):
    with socket.socket() as endpoint:
        endpoint.bind(("127.0.0.1", 0))
        if is_hanging:
            endpoint.listen()
        url = f"http://127.0.0.1:{endpoint.getsockname()[1]}"
        done = project.launch(
            PROGRAM.format(trouble=""),
            OTEL_EXPORTER_OTLP_ENDPOINT=url,
            OTEL_EXPORTER_OTLP_PROTOCOL=protocol,
            OTEL_EXPORTER_OTLP_TIMEOUT=1000,  # An exit that waited for the exporter would fail the test.
        )
    assert done.stdout == OUTPUT
    (line,) = done.stderr.splitlines()
    assert line.startswith(f"agentlog: spans are not reaching {url}: ")
    assert ("did not accept them" if is_hanging else "refused") in line
    assert len(project.steps) == 602


WORKERS = """
import multiprocessing, random, agentlog
from concurrent.futures import ProcessPoolExecutor

@agentlog.tool
def square(n):
    return n * n

if __name__ == "__main__":
    random.seed(1)
    square(0)
    forking = multiprocessing.get_context("fork")
    for n, context in enumerate((forking, multiprocessing.get_context("spawn")), 1):
        child = context.Process(target=square, args=(n,))
        child.start()
        child.join()
    with forking.Pool(2) as pool:
        pool.map(square, [3, 4])
    with ProcessPoolExecutor(1, forking) as pool:
        pool.submit(square, 5).result()
    print(random.random())
"""


def test_spans_of_child_processes_reach_the_endpoint_with_no_warning(project, otlp):
    done = project.launch(WORKERS, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, PYTHONWARNINGS="always:This process")
    assert (done.stdout, done.stderr) == ("0.13436424411240122\n", "")
    assert len(otlp.spans) == len({span["attributes"]["agentlog.args"] for span in otlp.spans}) == 6


def test_children_that_are_forked_while_a_thread_loads_the_exporter_send_their_spans(project, otlp):
    done = project.launch(
        """
        import multiprocessing, sys, threading, time, agentlog

        class SlowImport:
            def find_spec(self, name, *_):
                if name == "opentelemetry.exporter.otlp.proto.common.trace_encoder":
                    importing.set()
                    time.sleep(1)

        importing, square = threading.Event(), agentlog.tool("square")(lambda n: n * n)
        sys.meta_path.insert(0, SlowImport())
        threading.Thread(target=square, args=[1]).start()
        importing.wait()
        child = multiprocessing.get_context("fork").Process(target=square, args=[2], daemon=True)
        child.start()
        child.join(60)
        print(child.exitcode)
        """,
        OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url,
    )
    assert (done.stdout, len(otlp.spans)) == ("0\n", 2)


@pytest.mark.parametrize("exports", [False, True])
def test_a_gevent_program_runs_as_untraced(project, otlp, exports):
    done = project.launch(
        """
        import sys
        print(sorted({"requests", "urllib3", "grpc"} & set(sys.modules)))
        from gevent import monkey; monkey.patch_all()
        import gevent, ssl, time, agentlog
        from concurrent.futures import ThreadPoolExecutor

        @agentlog.tool
        def nap(n):
            time.sleep(0.001)
            return n

        ssl.create_default_context()
        print([job.get() for job in [gevent.spawn(nap, n) for n in range(3)]])
        print(list(ThreadPoolExecutor(2).map(nap, [3, 4])))
        """,
        OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url if exports else None,
    )
    assert (done.stdout, done.stderr) == ("[]\n[0, 1, 2]\n[3, 4]\n", "")
    assert sorted(step.result.data for step in project.steps) == list(range(5))
    assert len(otlp.spans) == 5 * exports


def test_a_waiting_refresh_of_the_context_brings_no_warning_about_forking(project):
    done = project.launch(
        """
        import os, threading, agentlog
        while threading.active_count() == 1:
            try:
                agentlog.tool(abs)(None)
            except TypeError:
                pass
        os.wait() if os.fork() else os._exit(0)
        """
    )
    assert done.stderr == ""
