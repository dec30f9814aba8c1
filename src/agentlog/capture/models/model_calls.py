"""One call through an SDK, from the HTTP messages that it exchanges: every attempt, and the last reply."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from typing import Any

from agentlog import settings
from agentlog.capture.models import model_content, open_replies
from agentlog.capture.models.model_steps import ModelStep
from agentlog.capture.state import recorder
from agentlog.capture.texts import kept_message
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.wire import Format, deltas, stream_frames
from agentlog.wire.loose import parsed

MAX_UNREAD_EVENTS = 20
SDK_PACKAGES = ("openai", "anthropic")


class Received:
    """One attempt's response, filled in as its body passes. It holds no object of the HTTP library's."""

    def __init__(self, headers: Mapping[str, str], decompress: Callable[[bytes], bytes]) -> None:
        self.headers = headers
        """By lower-case name."""
        self.decompress = decompress
        self.chunks: list[bytes] = []
        self.times: list[int] = []
        """When each chunk came."""
        self.content: bytes | None = None
        """The whole body, where the SDK has read and decompressed it already."""
        self.error: BaseException | None = None
        self.is_exhausted = False
        self.is_closed = False
        self.on_close: Callable[[], None] | None = None

    @atomic
    def close(self, error: BaseException | None = None) -> None:
        if self.is_closed:
            return
        self.is_closed, self.error = True, error
        on_close, self.on_close = self.on_close, None
        if on_close is not None:
            with contained("recording the end of a stream"):
                open_replies.end(on_close)


class ModelCall:
    def __init__(self, form: Format, model: object, provider: str) -> None:
        self.model = ModelStep(form, model, provider)
        self.model.step.is_on_wire = True
        recorder.state.latest_on_wire.set(self.model.step)
        self._sent = b""
        self._received: Received | None = None

    def sending(self, url: str, body: bytes | None) -> None:
        """Before each attempt."""
        self._leave_attempt()
        if body and body != self._sent:
            self._sent = body
            self.model.sent(body, url)
        self.model.step.take_number()

    def unanswered(self, error: BaseException) -> None:
        self.model.answer.attempts.append(type(error).__name__)

    def answered(self, status: int, received: Received) -> None:
        if "retry-after" in received.headers or "retry-after-ms" in received.headers:
            self.model.answer.paced.append(len(self.model.answer.attempts))
        self.model.answer.attempts.append(status)
        self._received = received

    def returned(self, error: BaseException | None) -> None:
        """The SDK's call is over. The step ends too, unless the program has yet to read the reply."""
        received, self._sent = self._received, b""
        if error is None and received is not None and not received.is_closed:
            received.on_close = self._stream_closed
            open_replies.begin(self._stream_closed)
        else:
            self._finish(error, None)

    def _stream_closed(self) -> None:
        if (received := self._received) is not None:
            received.is_closed = True
            last_at = received.times[-1] if received.times and not received.error else None
            self._finish(received.error, last_at, is_read_late=True)

    def _finish(self, error: BaseException | None, at: int | None, *, is_read_late: bool = False) -> None:
        received, answer = self._received, self.model.answer
        self._leave_attempt()
        body, is_whole, is_done = self._body(received) if received else (None, True, False)
        reply = self.model.read(body)
        if is_read_late and is_done and isinstance(error, Exception):
            error = None  # The SDK hides from the program what goes wrong after the last event.
        if is_read_late and reply.error:
            error = error or _raised_by_sdk()
        end = self.model.ending(error, at)
        if error is None:
            end.status = "error" if reply.error else "ok" if is_whole else "cancelled"
        if received is not None:
            answer.headers = model_content.kept_headers(received.headers)
            answer.is_left = end.status == "cancelled" and not received.is_exhausted
            if answer.streamed and received.times:
                answer.first_chunk_ms = round((received.times[0] - end.at) / 1e6 - answer.held_ms, 3)
            received.chunks, received.times, received.content, received.error = [], [], None, None
        recorder.state.overlaps.add_reply(reply.id, self.model.step.began)
        self.model.finish(end, reply)

    def _body(self, received: Received) -> tuple[Any, bool, bool]:
        """The reply's data or text, whether all of it came, and whether the stream itself said so."""
        raw = received.decompress(b"".join(received.chunks)) if received.content is None else received.content
        content_type = received.headers.get("content-type", "")
        framed = stream_frames.events_of(raw, content_type, self.model.form.name)
        is_stream = framed is not None or "event-stream" in content_type
        self.model.answer.streamed = is_stream
        if framed is None:
            body = parsed(raw) if raw else None
            has_all = received.content is not None or received.is_exhausted
            return body, type(body) is dict or (has_all and not is_stream), False
        self.model.answer.unread = [kept_message(text) for text in framed.unread[:MAX_UNREAD_EVENTS]]
        lengths = deltas.take_lengths(self.model.form.name, framed.events)
        self.model.answer.deltas = [] if settings.current().shapes_only else lengths
        body, is_whole = self.model.form.assemble(framed.events) if framed.events else (None, False)
        return body, is_whole or framed.is_done, framed.is_done

    def _leave_attempt(self) -> None:
        received, self._received = self._received, None
        if received is not None and isinstance(received.error, Exception):
            self.model.answer.attempts[-1] = type(received.error).__name__


def _raised_by_sdk() -> BaseException | None:
    """An SDK closes a stream on its way out with the exception for an error event."""
    error = sys.exception()
    return error if type(error).__module__.partition(".")[0] in SDK_PACKAGES else None
