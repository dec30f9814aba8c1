"""Opening and ending sessions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from agentlog.capture import switch

if TYPE_CHECKING:
    from agentlog.capture.launch import OpenSession


def start_session(agent: str = "", task: str = "", parent_session_id: str | None = None) -> str:
    """Put this thread's or task's next steps in a new session. Returns its id, or "" while off."""
    opened = _start(agent, task, parent_session_id, is_block=False)
    return opened.info.id if opened else ""


def end_session() -> None:
    """End the session that this thread or task last started, if there is one."""
    if switch.on:
        from agentlog.capture import sessions

        _end(sessions.current())


@contextmanager
def session(agent: str = "", task: str = "", parent_session_id: str | None = None) -> Iterator[str]:
    """A session that lasts for the block. Gives its id, or "" while off."""
    opened = _start(agent, task, parent_session_id, is_block=True)
    try:
        yield opened.info.id if opened else ""
    except BaseException as error:
        if opened:
            from agentlog.capture.crashes import surfacing

            surfacing.report_leaving_session(error, opened)
        raise
    finally:
        if opened:
            _end(opened)


def _start(agent: str, task: str, parent_id: str | None, *, is_block: bool) -> OpenSession | None:
    if switch.on:
        from agentlog.capture import sessions, steps
        from agentlog.faults import contained

        with contained("starting a session"):
            parent_id = str(parent_id) if parent_id else None
            return sessions.start(
                str(agent), str(task), parent_id, steps.current_span_id(), is_block=is_block
            )
    return None


def _end(opened: OpenSession) -> None:
    from agentlog.capture import sessions
    from agentlog.faults import contained

    with contained("ending a session"):
        sessions.end(opened)
