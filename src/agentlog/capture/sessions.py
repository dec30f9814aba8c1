"""Which session the current thread or task is in."""

from __future__ import annotations

from collections.abc import Iterator

from agentlog.capture import lanes, lifecycle, propagation
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.capture.state.open_step import Position
from agentlog.generator_blocks import contextmanager
from agentlog.originals import os
from agentlog.values import content, redact_text, settled

MAX_LABEL_CHARS = 500
MAX_UNENDED = 32


def current(inherited: Position | None = None) -> OpenSession:
    state = recorder.state
    session = state.current_session.get() or (inherited or propagation.inherited_position()).session
    # A task or thread can outlive the session that it was started in, and a fork leaves them all behind.
    while session is not None and (session.is_closed or session.info.pid != state.pid):
        session = session.outer
    if state.session_of_every_thread is not None and (session is None or session.outer is None):
        return state.session_of_every_thread
    return session or lifecycle.own_session()


def is_of_this_process(session: OpenSession) -> bool:
    return session.info.pid == recorder.state.pid


def start(
    agent: str, task: str, parent_id: str | None, parent_span: str | None, *, is_block: bool
) -> OpenSession:
    agent, task = settled(lambda: (redact_text(agent)[:MAX_LABEL_CHARS], content(task)[:MAX_LABEL_CHARS]))
    outer = current()
    parent = outer if is_block else _above_last_turn(outer, agent)
    if parent is not outer:
        _last_turn(outer, parent).end_span()
    info = lifecycle.describe_session(parent=redact_text(parent_id) if parent_id else parent.info.id)
    info.agent = agent
    info.task = task
    info.parent_span = parent_span
    info.git = recorder.state.checkout.read()
    session = recorder.state.new_session(info, parent, is_block=is_block)
    recorder.state.current_session.set(session)
    return session


def new_request(label: str) -> OpenSession:
    """The caller makes it current, for each stretch of the request's code."""
    outer = current()
    info = lifecycle.describe_session(parent=outer.info.id)
    if outer.outer is None:
        lanes.restart()
    info.is_request, info.agent, info.task = True, "request", content(label)[:MAX_LABEL_CHARS]
    return recorder.state.new_session(info, outer, is_block=True)


@contextmanager
def of_every_thread(agent: str, task: str, outer: OpenSession) -> Iterator[OpenSession]:
    """For a test, which older threads and event loops work for too. Both names must be redacted."""
    lanes.restart()
    info = lifecycle.describe_session(parent=outer.info.id)
    info.agent, info.task = agent, task
    state = recorder.state
    session = state.new_session(info, outer, is_block=True)
    before = state.session_of_every_thread, state.current_session.get()
    state.session_of_every_thread = session
    state.current_session.set(session)
    try:
        yield session
    finally:
        if is_of_this_process(session):
            state.session_of_every_thread = before[0]
            state.current_session.set(before[1])
            session.close()


def _above_last_turn(innermost: OpenSession, agent: str) -> OpenSession:
    """An agent's next turn follows its last one, even where `end_session` is never called."""
    session, depth = innermost, 0
    while session.outer is not None and not session.is_block:
        if session.info.agent == agent:
            return session.outer
        session, depth = session.outer, depth + 1
    return innermost if depth < MAX_UNENDED else session


def _last_turn(innermost: OpenSession, parent: OpenSession) -> OpenSession:
    while innermost.outer is not None and innermost.outer is not parent:
        innermost = innermost.outer
    return innermost


def end(session: OpenSession) -> None:
    if session.outer is not None and session is not recorder.state.session_of_every_thread:
        session.close()
        recorder.state.current_session.set(session.outer if session.outer.outer else None)


def end_all() -> None:
    """For the end of the process, where the program never called `end_session`."""
    recorder.state.session_of_every_thread = None
    while (session := current()).outer is not None:
        end(session)


def begin_in_this_process() -> None:
    """A server may import agentlog, fork, and only then turn it on."""
    recorder.state.pid = os.getpid()


def restart_after_fork(parent_span: str | None) -> None:
    parent, recorder.state.session_of_every_thread = current().info.id, None
    recorder.state.pid = os.getpid()
    lifecycle.restart_after_fork(parent, parent_span)
