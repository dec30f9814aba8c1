"""Which session the current thread or task is in."""

from __future__ import annotations

from collections.abc import Iterator
from contextvars import ContextVar

from agentlog.capture import carrying, git, launch
from agentlog.capture.launch import OpenSession
from agentlog.generator_blocks import contextmanager
from agentlog.originals import os
from agentlog.values import content, redact_text, settled

MAX_LABEL_CHARS = 500
MAX_UNENDED = 32

_current: ContextVar[OpenSession | None] = ContextVar("agentlog_session", default=None)
_of_every_thread: OpenSession | None = None
_pid = os.getpid()


def current(carried: carrying.Place | None = None) -> OpenSession:
    session = _current.get() or (carried or carrying.place()).session
    # A task or thread can outlive the session that it was started in, and a fork leaves them all behind.
    while session is not None and (session.is_closed or session.info.pid != _pid):
        session = session.outer
    if _of_every_thread is not None and (session is None or session.outer is None):
        return _of_every_thread
    return session or launch.own_session()


def is_of_this_process(session: OpenSession) -> bool:
    return session.info.pid == _pid


def start(
    agent: str, task: str, parent_id: str | None, parent_span: str | None, *, is_block: bool
) -> OpenSession:
    agent, task = settled(lambda: (redact_text(agent)[:MAX_LABEL_CHARS], content(task)[:MAX_LABEL_CHARS]))
    outer = current()
    parent = outer if is_block else _above_last_turn(outer, agent)
    info = launch.describe_session(parent=redact_text(parent_id) if parent_id else parent.info.id)
    info.agent = agent
    info.task = task
    info.parent_span = parent_span
    info.git = git.state()
    session = OpenSession(info, parent, is_block=is_block)
    _current.set(session)
    return session


def start_request(label: str) -> OpenSession:
    outer = current()
    info = launch.describe_session(parent=outer.info.id)
    info.is_request, info.agent, info.task = True, "request", content(label)[:MAX_LABEL_CHARS]
    session = OpenSession(info, outer, is_block=True)
    _current.set(session)
    return session


@contextmanager
def of_every_thread(agent: str, task: str, outer: OpenSession) -> Iterator[OpenSession]:
    """For a test, which older threads and event loops work for too. Both names must be redacted."""
    global _of_every_thread
    info = launch.describe_session(parent=outer.info.id)
    info.agent, info.task = agent, task
    session = OpenSession(info, outer, is_block=True)
    before, _of_every_thread = (_of_every_thread, _current.get()), session
    _current.set(session)
    try:
        yield session
    finally:
        if is_of_this_process(session):
            _of_every_thread = before[0]
            _current.set(before[1])
            session.close()


def _above_last_turn(innermost: OpenSession, agent: str) -> OpenSession:
    """An agent's next turn follows its last one, even where `end_session` is never called."""
    session, depth = innermost, 0
    while session.outer is not None and not session.is_block:
        if session.info.agent == agent:
            return session.outer
        session, depth = session.outer, depth + 1
    return innermost if depth < MAX_UNENDED else session


def end(session: OpenSession) -> None:
    if session.outer is not None and session is not _of_every_thread:
        session.close()
        _current.set(session.outer if session.outer.outer else None)


def end_all() -> None:
    """For the end of the process, where the program never called `end_session`."""
    global _of_every_thread
    _of_every_thread = None
    while (session := current()).outer is not None:
        end(session)


def begin_in_this_process() -> None:
    """A server may import agentlog, fork, and only then turn it on."""
    global _pid
    _pid = os.getpid()


def restart_after_fork(parent_span: str | None) -> None:
    global _pid, _of_every_thread
    parent, _of_every_thread = current().info.id, None
    _pid = os.getpid()
    launch.restart_after_fork(parent, parent_span)
