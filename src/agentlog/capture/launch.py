"""This process's place in a launch: its own session, and the journal once one is opened."""

from __future__ import annotations

import atexit
import contextlib
import itertools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from agentlog import faults, settings
from agentlog.capture import git, packages
from agentlog.capture.crashes import stacks
from agentlog.capture.switch import PARENT_VARIABLE
from agentlog.faults import contained
from agentlog.journal import reader, store
from agentlog.journal.records import Closed, Fact, Notice, Session, SessionRecord
from agentlog.journal.writer import Journal, SessionWriter
from agentlog.lock import step_lock
from agentlog.originals import os, time_ns
from agentlog.values import redact_command, redact_text

CLAIM_FILE = "unclaimed"
"""Left by `agentlog run`; the process that removes it is the launch's root."""

Moment = Literal["opened", "failed", "crashed", "flushed", "closed"]

journal: Journal | None = None
watchers: list[Callable[[Moment], None]] = []
"""Told when the context file may need writing."""
before_close: list[Callable[[], None]] = []

_own: OpenSession | None = None


class OpenSession:
    def __init__(self, info: Session, outer: OpenSession | None = None, *, is_block: bool = False) -> None:
        self.info = info
        self.is_block = is_block
        self.outer = outer
        """The session to return to when this one ends."""
        self.is_closed = False
        self.next_step = itertools.count(1).__next__
        self._writer: SessionWriter | None = None

    @property
    def writer(self) -> SessionWriter | None:
        if self._writer is None and journal is not None:
            with step_lock:
                if self._writer is None:
                    self.info.process = journal.presence.name
                    self._writer = SessionWriter(journal, self.info)
                    # A reader finds a session's descendants through each one in between.
                    if self.outer is not None and (outer := self.outer.writer):
                        outer.begin()
        return self._writer

    @property
    def has_written(self) -> bool:
        return self._writer is not None and self._writer.has_written

    def write(self, record: SessionRecord) -> None:
        if writer := self._writer or self.writer:
            writer.write(record)

    def close(self) -> None:
        if not self.is_closed and self._writer is not None:
            self._writer.write(Closed(at=time_ns()))
        self.is_closed = True


def describe_session(*, root: bool = False, parent: str | None = None) -> Session:
    return Session(
        id=store.new_session_id(root=root),
        started=time_ns(),
        process="",
        pid=os.getpid(),
        root=root,
        parent=parent,
        shapes_only=settings.current().shapes_only,
    )


def describe_program(info: Session, command: list[str]) -> None:
    info.command = command[:1] if info.shapes_only else redact_command(command)
    info.python = sys.version.split()[0]
    with contextlib.suppress(OSError):
        info.cwd = redact_text(os.getcwd())
    if info.root:
        info.git = git.state(_last_runs_commit)
        info.tool_patterns = [redact_text(pattern) for pattern in settings.current().tools]


def own_session() -> OpenSession:
    """The session of steps that are in no other."""
    global _own
    if _own is None:
        launch, parent = _inherited()
        parent, _, parent_span = (parent or "").partition("/")
        claimed = launch is not None and claim(launch)
        info = describe_session(root=launch is None or claimed, parent=None if claimed else parent or None)
        info.parent_span = parent_span or None
        if launch is not None and claimed:
            info.id = store.root_id(launch)
        _own = OpenSession(info)
    return _own


def open_journal() -> None:
    """From here on, steps are written to the store."""
    global journal
    if journal is not None:
        return
    session = own_session()
    describe_program(session.info, [sys.executable, *sys.orig_argv[1:]])
    launch = _inherited()[0] or store.launch_folder(
        settings.current().store, session.info.id, session.info.started
    )
    journal = Journal(launch, settings.current().max_bytes)
    os.environ.update(environment_for_children(launch, session.info.id))
    atexit.register(close)
    stacks.arm(journal)
    faults.listeners.append(_journal_notice)
    if session.info.root and (writer := session.writer):
        writer.begin()
        record_fact("packages", packages.installed())
        for text, count in list(faults.counts.items()):
            _journal_notice(text, count)
        announce("opened")


def environment_for_children(launch: Path, session_id: str) -> dict[str, str]:
    return {
        "AGENTLOG_DIR": str(store.store_of(launch)),
        PARENT_VARIABLE: parent_reference(launch, session_id),
    }


def parent_reference(launch: Path, session_id: str, span: str | None = None) -> str:
    return "/".join(filter(None, (launch.name, session_id, span)))


def record_fact(name: str, value: object) -> None:
    own_session().write(Fact(name=name, value=value))


def announce(moment: Moment) -> None:
    if journal is not None:
        for watcher in watchers:
            with contained("writing the context file"):
                watcher(moment)


def close() -> None:
    session = own_session()
    if journal is None or session.is_closed:
        return
    for task in before_close:
        with contained("closing the session"):
            task()
    with contextlib.suppress(OSError):
        stacks.discard(journal)
    if not journal.has_written and not session.info.root:
        return
    with contained("closing the session"), contextlib.suppress(OSError):
        for text, count in list(faults.counts.items()):
            _journal_notice(text, count)
        session.close()
        journal.presence.leave()
        journal.quota.catch_up()
    announce("closed")


def restart_after_fork(parent: str, parent_span: str | None) -> None:
    global _own, journal
    command = own_session().info.command
    _own = OpenSession(describe_session(parent=parent))
    _own.info.command, _own.info.parent_span = command, parent_span
    faults.counts.clear()
    if journal is not None:
        journal.let_go()
        journal = Journal(journal.launch, settings.current().max_bytes)
        stacks.arm(journal)


def _last_runs_commit() -> str | None:
    with contextlib.suppress(OSError, reader.JournalError):
        if (earlier := store.latest(settings.current().store)) and (info := reader.quick_root_of(earlier)):
            return info.git.commit if info.git else None
    return None


def _journal_notice(text: str, count: int) -> None:
    own_session().write(Notice(text=text, count=count))


def _inherited() -> tuple[Path | None, str | None]:
    """The launch and session of the process that started this one, if that was traced into this store."""
    name, _, parent = os.environ.get(PARENT_VARIABLE, "").partition("/")
    launch = store.launch_named(settings.current().store, name)
    return launch, parent if launch else None


def claim(launch: Path) -> bool:
    try:
        (launch / CLAIM_FILE).unlink()
    except OSError:
        return False
    return True
