"""Notes which LangGraph thread a graph's call works on, so that a reader can link it to earlier runs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgspec

from agentlog import settings
from agentlog.capture.own_step import OwnStep
from agentlog.journal import threads
from agentlog.journal.records import Fact
from agentlog.values import redact_text

MAX_ID_CHARS = 200


class OpenTurn:
    def __init__(self, step: OwnStep, thread: object, given: object) -> None:
        self._session = step.session
        name = redact_text(str(thread))[:MAX_ID_CHARS]
        resumes = given is None or getattr(given, "resume", None) is not None
        self._turn = threads.Turn(id=name, span=step.start.span, at=step.start.at, resumes=resumes)
        self._write()

    def first_node(self, metadata: Mapping[str, Any]) -> None:
        """New input may be added to a saved state. The graph's steps then count on from there."""
        if not self._turn.resumes and metadata.get("langgraph_step", 0) > 1:
            self._turn.resumes = True
            self._write()

    def _write(self) -> None:
        # Redacted ids would all be equal.
        if not settings.current().shapes_only and "<redacted" not in self._turn.id:
            self._session.write(Fact(name=threads.FACT, value=msgspec.to_builtins(self._turn)))
