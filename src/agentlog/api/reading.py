"""Views of the current session, from inside the program."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentlog.capture import switch

if TYPE_CHECKING:
    from agentlog.journal.recording import Recording


def get_debug_context(max_tokens: int = 4000) -> str:
    """What a coding agent should read about the current session, within the budget; "" while off."""
    recording = current_recording()
    if recording is None:
        return ""
    from agentlog.views.context import render_context

    return render_context(recording, max_tokens)


def current_recording() -> Recording | None:
    if not switch.on:
        return None
    from agentlog.capture import launch, sessions
    from agentlog.journal import reader

    session = sessions.current()
    if launch.journal is None or session.writer is None:
        return None
    session.writer.begin()
    try:
        return reader.read(launch.journal.launch, session.info.id)
    except (reader.JournalError, OSError):
        return None  # The writer has already said why there is no journal.
