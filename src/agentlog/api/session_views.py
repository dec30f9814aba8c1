"""Views of the current session, from inside the program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from agentlog.capture import switch
from agentlog.result_types import StepSummary, TokenSummary

if TYPE_CHECKING:
    from agentlog.journal.recording import Recording


def get_debug_context(max_tokens: int = 4000, *, about: str | float | None = None) -> str:
    """Return the debug context of the current session: what a coding agent should read to find a failure.

    Args:
        max_tokens: The most tokens that the text may take.
        about: A wrong value. The text then shows where it was used, and where it first came from.

    Returns:
        The text, or "" while agentlog is off. If the session does not hold `about`, one line that says so
        and gives the nearest matches.

    Example:
        print(agentlog.get_debug_context(max_tokens=1000))
    """
    recording = _recording()
    if recording is None:
        return ""
    from agentlog.journal.reader import JournalError
    from agentlog.views.context.header import comment
    from agentlog.views.context.plan import render_context

    try:
        return render_context(recording, max_tokens, about=None if about is None else str(about))
    except JournalError as error:
        return comment(str(error))


def get_context(max_tokens: int = 4000, tags: str | Iterable[str] | None = None) -> str:
    """Return the newest steps of the current session and its children, without choosing among them.

    Args:
        max_tokens: The most tokens that the text may take.
        tags: Keep only steps with this tag or one of these, such as `llm`, `tool`, `log` or `error`.

    Returns:
        One line of JSON for each step, or "" while agentlog is off.

    Example:
        print(agentlog.get_context(max_tokens=500, tags=["log", "error"]))
    """
    recording = _recording()
    if recording is None:
        return ""
    from agentlog.views.context.recent import render_recent

    return render_recent(
        recording, max_tokens, {tags} if isinstance(tags, str) else set(tags) if tags else None
    )


def summary() -> StepSummary:
    """Count the steps and failures of the current session and its children. All are 0 while agentlog is off.

    Example:
        if agentlog.summary()["errors"]:
            print(agentlog.get_debug_context())
    """
    recording = _recording()
    if recording is None:
        return {"total": 0, "by_tag": {}, "by_status": {}, "errors": 0}
    from agentlog.views.summaries import step_totals

    return cast(StepSummary, step_totals(recording))


def token_summary() -> TokenSummary:
    """Add up the tokens and cost of the current session and its children. All are 0 while agentlog is off.

    Example:
        usage = agentlog.token_summary()
        print(usage["total"], usage["cost_usd"])
    """
    recording = _recording()
    if recording is None:
        return {
            "total_in": 0,
            "total_out": 0,
            "total": 0,
            "calls": 0,
            "calls_without_usage": 0,
            "cost_usd": 0.0,
            "is_cost_partial": False,
            "by_model": {},
        }
    from agentlog.views.summaries import token_totals

    return cast(TokenSummary, token_totals(recording))


def visualize_agent_flow() -> str:
    """Draw which agent passed what to which, down to the failure.

    It covers the whole run, including sessions that have ended. Inside a web request it covers that request.

    Returns:
        The drawing as text, or "" while agentlog is off.

    Example:
        print(agentlog.visualize_agent_flow())
    """
    recording = _recording(outermost=True)
    if recording is None:
        return ""
    from agentlog.views.flow import flow
    from agentlog.views.flow_drawing import flow_text

    return flow_text(flow(recording))


def _recording(*, outermost: bool = False) -> Recording | None:
    if not switch.on:
        return None
    from agentlog.capture import sessions
    from agentlog.capture.state import recorder
    from agentlog.journal import reader

    session = sessions.current()
    while outermost and session.outer is not None and not session.info.is_request:
        session = session.outer
    if recorder.state.journal is None or session.writer is None:
        return None
    if not session.has_written:
        session.writer.begin()
    try:
        return reader.read(recorder.state.journal.launch, session.info.id, session.writer.segments())
    except (reader.JournalError, OSError):
        return None  # The writer has already said why there is no journal.
