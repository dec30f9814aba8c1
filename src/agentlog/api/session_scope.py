"""Opening and ending sessions."""

from __future__ import annotations

from contextlib import ContextDecorator
from typing import TYPE_CHECKING

from agentlog.capture import switch
from agentlog.interrupts import atomic, deliver

if TYPE_CHECKING:
    from agentlog.capture.state.open_session import OpenSession


def start_session(agent: str = "", task: str = "", parent_session_id: str | None = None) -> str:
    """Put the next steps of this thread or task in a new session, until `end_session`.

    If the same agent's last session is still open, the new one becomes its sibling, as the agent's next turn.

    Args:
        agent: The name of the agent. Commands accept it in place of the session's id.
        task: What the agent is doing. Commands accept it too.
        parent_session_id: The session that handed over the work. The default is the current one.

    Returns:
        The session's id, or "" while agentlog is off.

    Example:
        session_id = agentlog.start_session("support", "refund")
        agentlog.log("looking up the order")
        agentlog.end_session()
    """
    opened = _start(agent, task, parent_session_id, is_block=False)
    return opened.info.id if opened else ""


def end_session() -> None:
    """End the session that this thread or task last started, if there is one.

    Example:
        agentlog.start_session("support", "refund")
        agentlog.end_session()
    """
    if switch.on:
        from agentlog.capture import sessions

        _end(sessions.current())


class session(ContextDecorator):
    """Put the steps of a block in a new session. As a decorator, it gives each call its own session.

    `with` gives the session's id, or "" while agentlog is off.

    Args:
        agent: The name of the agent. Commands accept it in place of the session's id.
        task: What the agent is doing. Commands accept it too.
        parent_session_id: The session that handed over the work. The default is the current one.

    Example:
        with agentlog.session("support", "refund") as session_id:
            agentlog.log("looking up the order")
    """

    # Not `contextlib.contextmanager`, which assigns to the exception. A frozen dataclass refuses that.

    def __init__(self, agent: str = "", task: str = "", parent_session_id: str | None = None) -> None:
        self._given = agent, task, parent_session_id
        self._opened: OpenSession | None = None

    def _recreate_cm(self) -> session:
        """As a decorator, it gives each call a session of its own."""
        return session(*self._given)

    @atomic
    def __enter__(self) -> str:
        self._opened = _start(*self._given, is_block=True)
        try:
            deliver()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self._opened.info.id if self._opened else ""

    @atomic
    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._opened:
            if error is not None:
                from agentlog.capture.crashes import error_steps

                error_steps.report_leaving_session(error, self._opened)
            _end(self._opened)
        deliver()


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
