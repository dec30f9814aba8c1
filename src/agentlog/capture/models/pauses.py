"""Whether a model call is to be held. This is all that a program which is not paused ever loads or runs."""

from __future__ import annotations

from agentlog.capture import switch
from agentlog.capture.state import recorder
from agentlog.journal.store import PAUSED_FILE
from agentlog.originals import os


def is_asked() -> bool:
    """One look at the file system."""
    journal = recorder.state.journal
    return (
        journal is not None
        and os.access(f"{journal.launch}/{PAUSED_FILE}", os.F_OK)
        and switch.REPLAY_VARIABLE not in os.environ
    )
