"""Says that a request looked like a model call in a format that we do not read."""

from __future__ import annotations

from urllib.parse import urlsplit

from agentlog.capture import sessions, steps, switch
from agentlog.capture.state import recorder
from agentlog.faults import MAX_NOTICE_CHARS
from agentlog.journal.records import Notice
from agentlog.terminal import one_line
from agentlog.values import redact_text

NOTICE = "looks like a model call in a format that agentlog does not read"
MAX_NOTICES = 20


def note(how: str, url: str) -> None:
    """Once for each address. Nothing is printed, since the guess may be wrong."""
    step, noted = steps.current(), recorder.state.unknown_calls
    split = urlsplit(url)
    place = f"{split.netloc.rpartition('@')[2]}{split.path}"
    is_declared = step is not None and step.start.tag == "llm"
    if switch.on and not is_declared and place not in noted and len(noted) < MAX_NOTICES:
        noted.add(place)
        shown = one_line(redact_text(place))[: MAX_NOTICE_CHARS // 2]
        text = f"{how} {shown} {NOTICE}, so it is not recorded or replayed; agentlog.llm_call records it"
        sessions.current().write(Notice(text=text))
