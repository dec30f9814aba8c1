"""The flow between agents, from inside the program."""

from __future__ import annotations

from agentlog.capture import switch


def visualize_agent_flow() -> str:
    """Which agent handed what to which, down to the error; "" while off.

    It covers the whole run, ended sessions included. Within a web request, it covers that request.
    """
    if not switch.on:
        return ""
    from agentlog.capture import launch, sessions
    from agentlog.journal import reader
    from agentlog.views.flow import flow
    from agentlog.views.flow_drawing import flow_text

    session = sessions.current()
    while session.outer is not None and not session.info.is_request:
        session = session.outer
    if launch.journal is None or session.writer is None:
        return ""
    session.writer.begin()
    try:
        recording = reader.read(launch.journal.launch, session.info.id)
    except (reader.JournalError, OSError):
        return ""  # The writer has already said why there is no journal.
    return flow_text(flow(recording))
