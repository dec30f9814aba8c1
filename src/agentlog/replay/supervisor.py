"""Runs a command traced, and records how it ended, which a killed program cannot do itself."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opentelemetry import instrumentation

from agentlog import faults, settings
from agentlog.capture import launch, stacks, switch
from agentlog.cli import stack_dumps
from agentlog.journal import reader, store
from agentlog.journal.records import Closed, Notice
from agentlog.journal.writer import Journal, SessionWriter, report_unwritable
from agentlog_exporters.context_file import write_context

DUMP_SECONDS = 0.3
GRACE_SECONDS = 3
FORWARDED = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
UNTRACED = "nothing was traced: the command must start a Python that has agentlog installed"


@dataclass(frozen=True)
class Ending:
    closed: Closed
    launch: Path | None
    context_file: Path | None


def supervise(
    command: Sequence[str], *, timeout: float | None = None, variables: Mapping[str, str] | None = None
) -> Ending:
    environment = {**os.environ, **(variables or {})}
    info = launch.describe_session(root=True)
    folder = store.launch_folder(settings.current().store, info.id, info.started)
    if switch.is_forbidden() or not _create(folder):
        return Ending(_wait(command, {**environment, "AGENTLOG": "false"}, timeout), None, None)
    environment |= launch.environment_for_children(folder, info.id)
    environment["PYTHONPATH"] = os.pathsep.join(
        filter(None, (_launcher_hook(), environment.get("PYTHONPATH")))
    )
    try:
        closed = _wait(command, environment, timeout, folder)
    except OSError:
        shutil.rmtree(folder)
        raise
    recorded = reader.root_of(folder)
    if recorded is None:
        launch.describe_program(info, list(command))
    writer = SessionWriter(journal := Journal(folder, settings.current().max_bytes), recorded or info)
    if launch.claim(folder):
        faults.say(UNTRACED)
        writer.write(Notice(text=UNTRACED))
    with contextlib.suppress(OSError):
        (folder / stacks.SUPERVISED_FILE).unlink()
        dumps = stack_dumps.collect(folder)
        # Pools stop their idle workers by SIGTERM, which is no news where the run ended by itself.
        for dump in dumps:
            if closed.timeout or closed.signal or any("crashed" in one for one in dump.value["threads"]):
                writer.write(dump)
    writer.write(closed)
    writer.release()
    journal.presence.leave()
    return Ending(closed, folder, write_context(folder, settings.current().max_tokens))


def _create(folder: Path) -> bool:
    try:
        store.create_launch(folder)
        for marker in (launch.CLAIM_FILE, stacks.SUPERVISED_FILE):
            (folder / marker).touch(mode=0o600)
    except OSError as error:
        report_unwritable(store.store_of(folder), error)
        return False
    return True


def _launcher_hook() -> str:
    """The folder whose `sitecustomize` is how `opentelemetry-instrument` gets into a program."""
    return os.path.join(instrumentation.__path__[0], "auto_instrumentation")


def _wait(
    command: Sequence[str], environment: Mapping[str, str], timeout: float | None, folder: Path | None = None
) -> Closed:
    child = subprocess.Popen(command, env=environment, close_fds=False)

    def forward(number: int, _: object) -> None:
        # The terminal sends its own signals to the child as well, and twice would mean "quit harder".
        if number not in (signal.SIGINT, signal.SIGQUIT) or not _is_in_foreground():
            child.send_signal(number)

    for number in FORWARDED:
        signal.signal(number, forward)
    closed = Closed(at=0)
    try:
        child.wait(timeout)
    except subprocess.TimeoutExpired:
        closed.timeout = timeout
        _stop(child, folder)
    status = child.wait()
    closed.at = time.time_ns()
    if status < 0:
        closed.signal = signal.Signals(-status).name
    else:
        closed.exit_code = status
    return closed


def _stop(child: subprocess.Popen[bytes], folder: Path | None) -> None:
    """Takes the stacks of every traced process, then asks them all to end, then makes them."""

    def signal_all(number: int) -> None:
        traced = stack_dumps.living_processes(folder) if folder else []
        for pid in {*traced, *([child.pid] if child.poll() is None else [])}:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(pid, number)

    signal_all(stacks.DUMP_SIGNAL)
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
