"""Runs a command traced, and records how it ended, which a killed program cannot do itself."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opentelemetry import instrumentation

from agentlog import faults, settings
from agentlog.capture import launch, switch
from agentlog.journal import reader, store
from agentlog.journal.records import Closed, Notice
from agentlog.journal.writer import Journal, SessionWriter, report_unwritable
from agentlog_exporters.context_file import write_context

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
        closed = _wait(command, environment, timeout)
    except OSError:
        (folder / launch.CLAIM_FILE).unlink()
        folder.rmdir()
        raise
    recorded = reader.root_of(folder)
    if recorded is None:
        launch.describe_program(info, list(command))
    writer = SessionWriter(journal := Journal(folder, settings.current().max_bytes), recorded or info)
    if launch.claim(folder):
        faults.say(UNTRACED)
        writer.write(Notice(text=UNTRACED))
    writer.write(closed)
    writer.release()
    journal.presence.leave()
    return Ending(closed, folder, write_context(folder, settings.current().max_tokens))


def _create(folder: Path) -> bool:
    try:
        store.create_launch(folder)
        (folder / launch.CLAIM_FILE).touch(mode=0o600)
    except OSError as error:
        report_unwritable(store.store_of(folder), error)
        return False
    return True


def _launcher_hook() -> str:
    """The folder whose `sitecustomize` is how `opentelemetry-instrument` gets into a program."""
    return os.path.join(instrumentation.__path__[0], "auto_instrumentation")


def _wait(command: Sequence[str], environment: Mapping[str, str], timeout: float | None) -> Closed:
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
        child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
        child.kill()
    status = child.wait()
    closed.at = time.time_ns()
    if status < 0:
        closed.signal = signal.Signals(-status).name
    else:
        closed.exit_code = status
    return closed


def _is_in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
