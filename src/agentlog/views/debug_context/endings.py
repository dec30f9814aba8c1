"""Whether a failure is what ended the session that is being viewed."""

from __future__ import annotations

from agentlog.journal.recording import Recording
from agentlog.views.failures import Incident


def is_the_end(incident: Incident, recording: Recording) -> bool:
    """A crash may be recorded in a child session that the program never got to end."""
    session = incident.step.session
    if incident.how == "uncaught":
        return session.info.process == recording.session.info.process
    return incident.how == "left its session" and session is recording.session
