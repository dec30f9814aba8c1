"""Renders one test's context, at a cost that does not grow with the number of tests before it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from agentlog.capture import launch
from agentlog.capture.launch import OpenSession
from agentlog.journal import reader, store
from agentlog.views.debug_context.context import render_context


class Contexts:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._segments: dict[str, list[Path]] = {}
        self._children: dict[str | None, list[str]] = {}

    def render(self, test: OpenSession, shared: Iterable[OpenSession], max_tokens: int) -> str | None:
        if launch.journal is None:
            return None
        folder = launch.journal.launch
        tops = [test, *(session for session in shared if session.info.id in test.info.uses)]
        writers = {top.info.id: writer for top in tops if (writer := top.writer)}
        segments = {session_id: writer.segments() for session_id, writer in writers.items()}
        try:
            if any(writer.may_have_children for writer in writers.values()):
                self._index_new_segments(folder)
                family = list(segments)
                for session_id in family:
                    for child in self._children.get(session_id, ()):
                        if child not in segments:
                            segments[child] = self._segments[child]
                            family.append(child)
            return render_context(reader.read(folder, test.info.id, segments), max_tokens)
        except (reader.JournalError, OSError):
            return None  # The writer has already said why there is no journal.

    def _index_new_segments(self, folder: Path) -> None:
        """Other processes' sessions can only be found by listing, but each header is read once."""
        new = set(os.listdir(folder)) - self._seen
        self._seen |= new
        for session_id, paths in store.group_segments(folder, new).items():
            if session_id in self._segments:
                self._segments[session_id] += paths
            elif info := reader.read_header(paths[0]):
                self._segments[session_id] = paths
                self._children.setdefault(info.parent, []).append(session_id)
            else:
                self._seen -= {path.name for path in paths}  # Its writer has only just made it.
