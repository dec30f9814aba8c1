"""One call to a model, from the HTTP messages that it exchanges: every attempt, and the last reply."""

from __future__ import annotations

import sys
from functools import partial

from opentelemetry.context import Context

from agentlog import faults
from agentlog.capture.models import open_replies, responses
from agentlog.capture.models.model_steps import Fields, ModelStep
from agentlog.capture.models.received import MAX_BYTES, Received
from agentlog.capture.progress import LiveOutput
from agentlog.capture.state import recorder
from agentlog.journal.records import Answer, End
from agentlog.values import redact_unfinished
from agentlog.wire.api import Format
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import Problem, Reasoning, Reply

SDK_PACKAGES = ("openai", "anthropic", "groq", "ollama")
LIVE_BYTES, LIVE_CHARS = 2_000_000, 32_000
TOO_LONG = f"a model's reply passed {MAX_BYTES // 1_000_000} MB, and the rest of it was not recorded"


class ModelCall:
    def __init__(
        self,
        form: Format,
        model: object,
        provider: str,
        within: Context | None = None,
        *,
        is_sent_now: bool = True,
    ) -> None:
        self.model = ModelStep(form, model, provider, within, is_sent_now=is_sent_now)
        self.model.step.is_on_wire = True
        recorder.state.latest_on_wire.set(self.model.step)
        self._sent = b""
        self._status = 0
        self._received: Received | None = None
        self._refusal: End | None = None

    @property
    def has_reply(self) -> bool:
        """The last attempt went well, so another request would be no retry."""
        return self._received is not None and self._status < 300 and self._received.error is None

    @property
    def is_redirected(self) -> bool:
        return self._received is not None and 300 <= self._status < 400

    def sending(self, url: str, body: bytes | None, fields: Fields | None = None) -> None:
        """Before each attempt. `fields` is the body, if the caller has split it."""
        self._leave_attempt()
        if body and body != self._sent:
            self._sent = body
            self.model.sent(fields or body, url)
        self.model.step.take_number()

    def unanswered(self, error: BaseException) -> None:
        self.model.answer.attempts.append(type(error).__name__)

    def answered(self, status: int, received: Received) -> None:
        if "retry-after" in received.headers or "retry-after-ms" in received.headers:
            self.model.answer.paced.append(len(self.model.answer.attempts))
        self.model.answer.attempts.append(status)
        self._status, self._received = status, received

    def returned(self, error: BaseException | None, content: bytes | None = None) -> None:
        """The library's call is over. The step ends too, unless the program has yet to read the reply.

        `content` is the whole body, if the library has it.
        """
        received, self._sent = self._received, b""
        if received is not None and content is not None:
            received.content, received.is_closed = content, True
        # urllib raises for a status, and leaves the body to whoever catches that.
        is_refused = isinstance(error, Exception) and self._status >= 400
        if received is None or received.is_closed or (error is not None and not is_refused):
            self._finish(error, None)
            return
        self._refusal = self.model.ending(error) if is_refused else None
        received.on_close = self._stream_closed
        received.live = LiveOutput(self.model.step, partial(_said_so_far, self.model.form, received))
        if received.size:
            received.live.changed()
        open_replies.begin(self._stream_closed)

    def _stream_closed(self) -> None:
        if (received := self._received) is not None:
            received.is_closed = True
            error = received.error if isinstance(received.error, BaseException) else None
            self._finish(error, None if received.error else received.last_at or None, is_read_late=True)

    def _finish(self, error: BaseException | None, at: int | None, *, is_read_late: bool = False) -> None:
        received, answer = self._received, self.model.answer
        self._leave_attempt()
        read, is_cut = responses.Read(Reply(), is_whole=True), False
        if received is not None:
            has_all = received.is_exhausted or received.content is not None
            body, is_cut = received.take()
            read = responses.read(
                answer, self._status, received.headers, body, has_all=has_all, is_cut=is_cut
            )
            if isinstance(received.error, Problem) and not read.is_done:
                read.reply.error = read.reply.error or received.error
        if is_read_late and read.is_done and isinstance(error, Exception):
            error = None  # The SDK hides from the program what goes wrong after the last event.
        if is_read_late and read.reply.error and not self._refusal:
            error = error or _raised_by_sdk()
        end = self._refusal or self.model.ending(error, at)
        if error is None and not self._refusal:
            end.status = "error" if read.reply.error else "ok" if read.is_whole else "cancelled"
        if received is not None:
            answer.is_left = is_cut or (end.status == "cancelled" and not received.is_exhausted)
            if answer.streamed and received.first_at:
                answer.first_chunk_ms = round((received.first_at - end.at) / 1e6 - answer.held_ms, 3)
            received.error = None
        if is_cut:
            faults.notice(TOO_LONG)
        recorder.state.overlaps.add_reply(read.reply.id, self.model.step.began)
        self.model.finish(end, read.reply)

    def _leave_attempt(self) -> None:
        received, self._received = self._received, None
        if received is not None and isinstance(error := received.error, Exception | Problem):
            self.model.answer.attempts[-1] = (
                error.type if isinstance(error, Problem) else type(error).__name__
            )


def _said_so_far(form: Format, received: Received) -> dict[str, str]:
    body = received.start(LIVE_BYTES)
    read = responses.read(Answer(format=form.name), 200, received.headers, body, has_all=False)
    parts = read.reply.choices[0].parts if read.reply.choices else []
    said = "\n".join(part.content if isinstance(part, Reasoning) else wording([part]) for part in parts)
    safe = said and redact_unfinished(said) + "\n…[more has come]…" * (len(body) == LIVE_BYTES)
    return {"text": safe if len(safe) <= LIVE_CHARS else f"…{safe[-LIVE_CHARS:]}"}


def _raised_by_sdk() -> BaseException | None:
    """An SDK closes a stream on its way out with the exception for an error event."""
    error = sys.exception()
    return error if type(error).__module__.partition(".")[0] in SDK_PACKAGES else None
