"""Renders one test's context, at a cost that does not grow with the number of tests before it."""

from __future__ import annotations

from collections.abc import Iterable

from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.journal import reader
from agentlog.views.context.plan import render_context


def context_of(test: OpenSession, shared: Iterable[OpenSession], max_tokens: int) -> str | None:
    if recorder.state.journal is None:
        return None
    tops = [test, *(session for session in shared if session.info.id in test.info.uses)]
    try:
        among = sorted({segment for top in tops if top.writer for segment in top.writer.segments()})
        return render_context(reader.read(recorder.state.journal.launch, test.info.id, among), max_tokens)
    except (reader.JournalError, OSError):
        return None  # The writer has already said why there is no journal.
