"""A session that is being recorded."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping
from typing import Any

from agentlog.journal.records import Closed, Session, SessionRecord
from agentlog.journal.writer import Journal, SessionWriter
from agentlog.lock import step_lock
from agentlog.originals import time_ns


class OpenSession:
    def __init__(
        self,
        info: Session,
        get_journal: Callable[[], Journal | None],
        outer: OpenSession | None,
        *,
        is_block: bool,
    ) -> None:
        self.info = info
        self._get_journal = get_journal
        """A session may begin before the journal is opened."""
        self.is_block = is_block
        self.outer = outer
        """The session to return to when this one ends."""
        self.is_closed = False
        self.http_status: int | None = None
        self.exit_code: int | None = None
        self.ended_by: Mapping[str, str] | None = None
        """The exception event of the failure that ended it."""
        self.stopped_by: str | None = None
        """The signal or timeout that ended it, in words."""
        self.span: Any = None
        """Its `SessionSpan`, once something has needed one."""
        self.next_step = itertools.count(1).__next__
        self._writer: SessionWriter | None = None

    @property
    def writer(self) -> SessionWriter | None:
        if self._writer is None and (journal := self._get_journal()) is not None:
            with step_lock:
                if self._writer is None:
                    self.info.process = journal.presence.name
                    self._writer = SessionWriter(journal, self.info)
                    # A reader finds a session's descendants through each one in between.
                    if self.outer is not None and (outer := self.outer.writer):
                        outer.begin()
        return self._writer

    @property
    def has_written(self) -> bool:
        return self._writer is not None and self._writer.has_written

    def write(self, record: SessionRecord) -> None:
        if writer := self._writer or self.writer:
            writer.write(record)

    def close(self) -> None:
        if not self.is_closed and self._writer is not None:
            self._writer.write(Closed(at=time_ns(), exit_code=self.exit_code, http_status=self.http_status))
        self.is_closed = True
        self.end_span()

    def end_span(self) -> None:
        if self.span is not None:
            self.span.finish()
