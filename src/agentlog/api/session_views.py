"""Views of the current session, from inside the program."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from agentlog.capture import switch

if TYPE_CHECKING:
    from agentlog.journal.recording import Recording


def get_debug_context(max_tokens: int = 4000) -> str:
    """What a coding agent should read about the current session, within the budget; "" while off."""
    recording = _recording()
    if recording is None:
        return ""
    from agentlog.views.context.plan import render_context

    return render_context(recording, max_tokens)


def get_context(max_tokens: int = 4000, tags: str | Iterable[str] | None = None) -> str:
    """The current session's newest steps as JSON lines, all or those with these tags; "" while off."""
    recording = _recording()
    if recording is None:
        return ""
    from agentlog.views.context.recent import render_recent

    return render_recent(
        recording, max_tokens, {tags} if isinstance(tags, str) else set(tags) if tags else None
    )


def summary() -> dict[str, Any]:
    """The current session's steps counted: `total`, `by_tag`, `by_status` and `errors`."""
    recording = _recording()
    if recording is None:
        return {"total": 0, "by_tag": {}, "by_status": {}, "errors": 0}
    from agentlog.views.summaries import step_totals

    return step_totals(recording)


def token_summary() -> dict[str, Any]:
    """The current session's tokens and cost, in all and `by_model`. An unknown cost is None."""
    recording = _recording()
    if recording is None:
        counts = ("total_in", "total_out", "total", "calls", "calls_without_usage")
        return {**dict.fromkeys(counts, 0), "cost_usd": 0.0, "by_model": {}}
    from agentlog.views.summaries import token_totals

    return token_totals(recording)


def visualize_agent_flow() -> str:
    """Which agent handed what to which, down to the error; "" while off.

    It covers the whole run, ended sessions included. Within a web request, it covers that request.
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
