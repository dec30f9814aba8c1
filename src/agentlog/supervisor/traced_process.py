"""Runs a command traced, and records how it ended, which a killed program cannot do itself."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from agentlog import faults, settings
from agentlog.capture import lifecycle, stack_file, switch
from agentlog.capture.startup import launcher
from agentlog.journal import reader, store
from agentlog.journal.records import Closed, Fact, Notice, Session
from agentlog.journal.writer import Journal, SessionWriter, report_unwritable
from agentlog.startup_hook.agentlog_standby import SUPERVISED_VARIABLE
from agentlog.supervisor import stack_dumps
from agentlog.values import redact_text
from agentlog_exporters.context_file import write_context

DUMP_SECONDS = 0.3
GRACE_SECONDS = 3
POLL_SECONDS = 0.1
FORWARDED = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
EXPORTING = ("OTEL_EXPORTER_", "OTEL_TRACES_EXPORTER")
"""How the variables begin that can turn export on."""
UNTRACED = "nothing was traced: the command must start a Python that has agentlog installed"


@dataclass(frozen=True)
class Ending:
    closed: Closed
    launch: Path | None
    context_file: Path | None


@dataclass(frozen=True)
class Rerun:
    """What a replay needs of the supervisor. Its command is never run untraced."""

    cwd: Path
    store: Path
    label: Callable[[Session], None]
    """Marks the session, where the program never opened one."""
    is_overdue: Callable[[], bool]
    """Asked now and then whether to stop the program."""
    output: IO[bytes] | None = None
    input: IO[bytes] | None = None


def supervise(
    command: Sequence[str],
    *,
    timeout: float | None = None,
    variables: Mapping[str, str | None] | None = None,
    rerun: Rerun | None = None,
    before: Callable[[Path], None] | None = None,
) -> Ending:
    """A variable given as None is removed. `before` is given the run folder before the command starts."""
    merged = {**os.environ, **(variables or {})}
    environment = {name: value for name, value in merged.items() if value is not None}
    info = lifecycle.describe_session(root=True)
    folder = store.launch_folder(rerun.store if rerun else settings.current().store, info.id, info.started)
    if (switch.is_forbidden() and not rerun) or not _create(folder):
        if rerun:
            raise reader.JournalError(f"cannot replay without writing to {rerun.store}")
        return Ending(_wait(command, {**environment, "AGENTLOG": "false"}, timeout)[0], None, None)
    if before:
        before(folder)
    environment |= lifecycle.environment_for_children(folder, info.id)
    environment |= launcher.environment_with_hook(environment) | {SUPERVISED_VARIABLE: str(folder)}
    try:
        closed, pid = _wait(command, environment, timeout, folder, rerun)
    except OSError:
        shutil.rmtree(folder)
        raise
    recorded = reader.root_of(folder)
    if recorded is None:
        lifecycle.describe_program(info, list(command))
        if rerun:
            rerun.label(info)
    writer = SessionWriter(journal := Journal(folder, settings.current().max_bytes), recorded or info)
    if recorded is not None and recorded.pid != pid:
        # A script or a task runner started the first Python, and perhaps others.
        lifecycle.describe_program(outer := lifecycle.describe_session(), list(command))
        cwd = redact_text(str(rerun.cwd)) if rerun else outer.cwd
        writer.write(Fact(name="started by", value={"command": outer.command, "cwd": cwd}))
    if lifecycle.claim(folder):
        faults.say(UNTRACED)
        writer.write(Notice(text=UNTRACED))
    with contextlib.suppress(OSError):
        (folder / stack_file.SUPERVISED_FILE).unlink()
        dumps = stack_dumps.collect(folder)
        # Pools stop their idle workers by SIGTERM, which is not a failure if the run ended by itself.
        for dump in dumps:
            if closed.was_stopped or any("crashed" in one for one in dump.value["threads"]):
                writer.write(dump)
    if recorded is not None and rerun is None and any(name.startswith(EXPORTING) for name in os.environ):
        with faults.contained("sending the run's span"):
            from agentlog.capture.export import killed_runs

            killed_runs.send_root(journal, closed)
    writer.write(closed)
    journal.close()
    return Ending(closed, folder, write_context(folder, settings.current().max_tokens))


def _create(folder: Path) -> bool:
    try:
        store.create_launch(folder)
        (folder / lifecycle.CLAIM_FILE).touch(mode=0o600)
        store.append(folder / stack_file.SUPERVISED_FILE, b"%d" % os.getpid())
    except OSError as error:
        report_unwritable(store.store_of(folder), error)
        return False
    return True


def _wait(
    command: Sequence[str],
    environment: Mapping[str, str],
    timeout: float | None,
    folder: Path | None = None,
    rerun: Rerun | None = None,
) -> tuple[Closed, int]:
    """How the program ended, and its pid."""
    cwd, given, output = (rerun.cwd, rerun.input, rerun.output) if rerun else (None, None, None)
    child = subprocess.Popen(
        command, env=environment, close_fds=False, cwd=cwd, stdin=given, stdout=output, stderr=output
    )

    def forward(number: int, _: object) -> None:
        # The terminal sends its own signals to the child as well, and twice would mean "quit harder".
        if number not in (signal.SIGINT, signal.SIGQUIT) or not _is_in_foreground():
            child.send_signal(number)

    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, forward) for number in FORWARDED if is_main}
    closed = Closed(at=0)
    try:
        if rerun is None:
            child.wait(timeout)
        elif not _ends_by_itself(child, timeout, rerun.is_overdue):
            _stop(child, folder)
    except subprocess.TimeoutExpired:
        closed.timeout = timeout
        _stop(child, folder)
    status = child.wait()
    closed.at = time.time_ns()
    if status == -signal.SIGSEGV and folder and stack_dumps.crashed_while_dumping(folder, child.pid):
        status = -signal.SIGTERM
    if status < 0:
        closed.signal = signal.Signals(-status).name
    else:
        closed.exit_code = status
    for number, handler in before.items() if rerun else ():
        signal.signal(number, handler)
    return closed, child.pid


def _ends_by_itself(
    child: subprocess.Popen[bytes], timeout: float | None, is_overdue: Callable[[], bool]
) -> bool:
    began = time.monotonic()
    while not is_overdue():
        try:
            child.wait(POLL_SECONDS)
            return True
        except subprocess.TimeoutExpired:
            if timeout is not None and time.monotonic() - began > timeout:
                raise
    return False


def _stop(child: subprocess.Popen[bytes], folder: Path | None) -> None:
    """Takes the stacks of every traced process, then sends SIGTERM to all of them, then SIGKILL."""

    def signal_all(number: int) -> None:
        traced = stack_dumps.living_processes(folder) if folder else []
        for pid in {*traced, *([child.pid] if child.poll() is None else [])}:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(pid, number)

    signal_all(stack_file.DUMP_SIGNAL)
    time.sleep(DUMP_SECONDS)
    signal_all(signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    while time.monotonic() < deadline and (
        child.poll() is None or (folder and stack_dumps.living_processes(folder))
    ):
        time.sleep(0.02)
    signal_all(signal.SIGKILL)


def _is_in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
