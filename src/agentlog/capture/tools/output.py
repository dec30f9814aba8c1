"""Copies what a tool prints, per thread and task, while it still reaches the terminal.

The streams themselves stay in place. Only their `write` is shadowed, and only while a tool runs.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from agentlog.capture import finalizers
from agentlog.capture.progress import LiveOutput
from agentlog.capture.state.open_step import OpenStep
from agentlog.journal.records import CUT_OUTPUT
from agentlog.lock import step_lock
from agentlog.values import content, redact_frames, redact_unfinished

KEPT_CHARS = 16_000
MARGIN_CHARS = 8_000
"""Redacted with the rest and then dropped, so that a cut never leaves half a secret."""


def _redacted(printed: str) -> str:
    """A program may print a model's deltas one to a line, or as the events that they came in."""
    return content(redact_frames(printed))


class Transcript:
    """The start and the end of what one stream was given."""

    def __init__(self) -> None:
        self._head = ""
        self._tail = ""
        self._length = 0
        self._is_cut = False

    def add(self, text: str) -> None:
        span = KEPT_CHARS + MARGIN_CHARS
        self._length += len(text)
        room = span - len(self._head)
        self._head += text[:room]
        if len(text) > room:
            tail = self._tail + text[room:] if len(text) - room <= span else text[-span:]
            tail = tail[-span:] if len(tail) > 2 * span else tail
            self._is_cut = self._length > span + len(tail)
            self._tail = tail

    def text(self, redact_end: Callable[[str], str] = _redacted) -> str:
        tail = self._tail  # Read first and set last, since another thread may be adding.
        if not self._is_cut:
            return redact_end(self._head + tail)
        head, tail = _redacted(self._head)[:-MARGIN_CHARS], redact_end(tail)[MARGIN_CHARS:][-KEPT_CHARS:]
        return head + CUT_OUTPUT.format(self._length) + tail


class Output(dict[str, Transcript]):
    """What one step has printed, by stream."""

    step: OpenStep
    _live: LiveOutput | None = None

    def add(self, name: str, text: str) -> None:
        (self.get(name) or self.setdefault(name, Transcript())).add(text)
        if self._live is None and not self.step.is_finished:
            self._live = LiveOutput(self.step, self._so_far)
        if self._live is not None:
            self._live.changed()

    def _so_far(self) -> dict[str, str]:
        return {name: printed.text(redact_unfinished) for name, printed in self.copy().items()}


sink: ContextVar[Output | None] = ContextVar("agentlog_output", default=None)


class _Streams:
    def __init__(self) -> None:
        self._listening = 0
        self._shadowed: dict[int, tuple[dict[str, Any], object, object]] = {}
        """By stream: its namespace, our `write`, and the `write` that the namespace held before."""

    def listen(self) -> None:
        with step_lock:
            self._listening += 1
            for name in ("stdout", "stderr"):
                stream = getattr(sys, name, None)
                namespace = getattr(stream, "__dict__", None)
                if id(stream) not in self._shadowed and type(namespace) is dict and hasattr(stream, "write"):
                    tee = _tee(name, stream.write)  # type: ignore[union-attr]
                    # A finalizer may have run a tool since the check, and shadowed this stream first.
                    if (
                        self._shadowed.setdefault(id(stream), (namespace, tee, namespace.get("write")))[1]
                        is tee
                    ):
                        namespace["write"] = tee

    def stop_listening(self) -> None:
        # A signal handler or a finalizer may run a tool in the middle of this, and empty the table first.
        with step_lock:
            self._listening -= 1
            while self._shadowed and not self._listening:
                try:
                    namespace, tee, before = self._shadowed.popitem()[1]
                except KeyError:
                    return
                if namespace.get("write") is tee:
                    del namespace["write"]
                    if before is not None:
                        namespace["write"] = before


streams = _Streams()


def _tee(name: str, write: Callable[..., object]) -> Callable[..., object]:
    def tee(*args: object, **kwargs: object) -> object:
        output = sink.get()
        if output is None or not args or type(args[0]) is not str:
            return write(*args, **kwargs)
        # One stream may write through another, as a progress bar's does.
        with finalizers.set_if_safe(sink, None):
            written = write(*args, **kwargs)
        output.add(name, args[0])
        return written

    return tee
