import os
import pty
import signal
import subprocess

import pytest

DYING = """
import ctypes, os, signal, sys, threading, time, agentlog

def wait_for_lock(lock):
    lock.acquire()

@agentlog.tool
def last(reason):
    {action}

lock = threading.Lock()
lock.acquire()
waiter = threading.Thread(target=wait_for_lock, args=(lock,), daemon=True)
waiter.start()
while sys._current_frames()[waiter.ident].f_code.co_name != "wait_for_lock":
    time.sleep(0.01)
for n in range(50):
    agentlog.tool(abs)(n)
last("in flight")
"""

ENDINGS = {
    "SIGKILL": ("os.kill(os.getpid(), signal.SIGKILL)", 137, False),
    "SIGTERM": ("signal.raise_signal(signal.SIGTERM)", 143, True),
    "SIGSEGV": ("ctypes.string_at(0)", 139, True),
    "exit code 9": ("os._exit(9)", 9, False),
}


def stacks(project):
    return [line for line in project.lines("error") if "stack" in line]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_sudden_end_loses_no_step_and_shows_the_one_in_flight(project, ending):
    action, status, has_stacks = ENDINGS[ending]
    project.write("app.py", DYING.format(action=action))
    done = project.agentlog("run", "--", "python", "app.py", exits=status)
    assert ending.removeprefix("exit code ") in done.stderr
    assert ending in project.context
    assert [step.status for step in project.steps] == ["ok"] * 50 + ["incomplete"]
    first = project.lines()[0]
    assert (first["status"], first["args"]["reason"]["v"]) == ("incomplete", "in flight")
    assert [line["code"] for line in stacks(project)] == ([action, "lock.acquire()"] if has_stacks else [])
    assert {path.suffix for path in project.store.glob("sessions/*/*")} == {".jsonl", ".failed"}


def test_a_timeout_gives_each_threads_stack_and_stops_what_a_shell_started(project):
    hang = "signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)"
    project.write("app.py", DYING.format(action=hang))
    done = project.agentlog("run", "--timeout", "8", "--", "sh", "-c", "python app.py; echo", exits=124)
    assert "timed out after 8 s" in done.stderr
    assert [line["stack"][0] for line in stacks(project)] == ["app.py:8 last", "app.py:4 wait_for_lock"]
    assert project.steps[-1].status == "incomplete"


def test_the_program_has_the_terminal_and_gets_ctrl_c_once(project):
    project.write(
        "app.py",
        """
        import signal, sys, time
        seen = []
        signal.signal(signal.SIGINT, lambda *_: seen.append(1))
        signal.signal(signal.SIGUSR1, lambda *_: sys.exit(f"interrupts={len(seen)}"))
        print("tty", sys.stdin.isatty(), flush=True)
        while not seen:
            time.sleep(0.01)
        print("interrupted", flush=True)
        for _ in range(6000):  # A signal that lands just before one long sleep would wait for its end.
            time.sleep(0.01)
        """,
    )
    ours, theirs = pty.openpty()
    command = [
        "python",
        "-c",
        "import os; os.login_tty(0); os.execvp('agentlog', ['agentlog', 'run', 'python', 'app.py'])",
    ]
    with (
        subprocess.Popen(command, stdin=theirs, cwd=project.folder, env=project.environment()) as supervisor,
        open(ours, "r+b", buffering=0) as terminal,
    ):
        os.close(theirs)
        assert terminal.readline() == b"tty True\r\n"
        terminal.write(b"\x03")
        assert b"interrupted" in terminal.readline()
        supervisor.send_signal(signal.SIGUSR1)
        assert terminal.readline() == b"interrupts=1\r\n"
        assert supervisor.wait() == 1


def test_a_crash_while_the_stacks_are_written_leaves_sigterm_as_the_end(project):
    # What reading a running thread's stack sometimes does, made certain.
    dump = "faulthandler.dump_traceback(next(pathlib.Path('.').glob('.agentlog/*/*/*.stacks')).open('a'))"
    project.write("app.py", DYING.format(action=f"import faulthandler, pathlib; {dump}; ctypes.string_at(0)"))
    project.agentlog("run", "--", "python", "app.py", exits=143)
    assert "killed by SIGTERM" in project.context


def test_a_process_that_a_shell_started_reads_no_other_threads_stack_at_sigterm(project):
    action = ENDINGS["SIGTERM"][0]
    project.write("app.py", DYING.format(action=action))
    project.agentlog("run", "--", "sh", "-c", "python app.py; kill $$", exits=143)
    assert [line["code"] for line in stacks(project)] == [action]
