"""Writes a fork's session, and notes on any session.

Nothing here uses the process's own session, so a server or a traced program can record many forks at once.
"""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw

from agentlog import settings
from agentlog.capture.models import model_content, responses
from agentlog.capture.models.model_steps import MAX_NAME_CHARS, PINS
from agentlog.capture.texts import kept_message
from agentlog.journal import lookup, store
from agentlog.journal.records import Answer, End, Error, Fact, Failure, Outcome, Request, Session, Start
from agentlog.journal.writer import Journal, SessionWriter
from agentlog.replay.fork.fork_request import Call, ForkError
from agentlog.replay.fork.transport import Response, Sender
from agentlog.values import redact_data, redact_text
from agentlog.views.lineage import EXPECTATION, NOTE
from agentlog.wire.conversation import Problem

MAX_NOTE_CHARS = 10_000


@contextlib.contextmanager
def writing(launch: Path, info: Session) -> Iterator[SessionWriter]:
    """Begins a new segment. A session with no process yet becomes this one's."""
    journal = Journal(launch, settings.current().max_bytes)
    info.process = info.process or journal.presence.name
    writer = SessionWriter(journal, info)
    try:
        writer.begin()
        if not writer.has_written:
            raise ForkError(f"nothing was done, since {store.store_of(launch)} cannot be written to")
        yield writer
    finally:
        journal.close()


def storable(text: str, what: str) -> str:
    if len(text) > MAX_NOTE_CHARS:
        raise ForkError(f"{what} is longer than the limit of {MAX_NOTE_CHARS} characters")
    return redact_text(text.encode(errors="replace").decode())


def add_note(folder: Path, session: str, text: str) -> None:
    """To any session of the store in `folder`, running or not. Earlier notes stay."""
    if not text.strip():
        raise ForkError("the note is empty")
    note = Fact(name=NOTE, value={"at": time.time_ns(), "text": storable(text, "the note")})
    with writing(*lookup.find(folder, session)) as writer:
        writer.write(note)


def set_expectation(folder: Path, session: str, text: str) -> None:
    """Replaces that of a fork. An empty text removes it."""
    launch, info = lookup.find(folder, session)
    if info.fork is None:
        raise ForkError(f"{info.id} is not a fork, so it keeps no expectation")
    value = {"at": time.time_ns(), "text": storable(text, "the expectation")}
    with writing(launch, info) as writer:
        writer.write(Fact(name=EXPECTATION, value=value))


def record_call(
    writer: SessionWriter, number: int, call: Call, send: Sender, fields: dict[str, Any] | None = None
) -> None:
    """Sends it as one llm step, whose request is in the journal before it leaves."""
    named: dict[str, Any] = {
        "step": number,
        "tag": "llm",
        "name": redact_text(call.model)[:MAX_NAME_CHARS] or "unknown",
        "trace": os.urandom(16).hex(),
        "span": os.urandom(8).hex(),
        "at": time.time_ns(),
    }
    request = Request(span=named["span"], format=call.form.name, url=call.url and redact_text(call.url))
    body = {redact_text(key): Raw(msgspec.json.encode(value)) for key, value in call.body.items()}
    writer.write_request(request, body, model_content.request_part, start=Start(**named, fields=fields))
    chosen = call.form.read_settings(call.body)
    pins = redact_data({name: chosen[name] for name in PINS if name in chosen})
    answer = Answer(format=call.form.name, provider=call.provider, pins=pins)
    status: Outcome = "cancelled"
    failure = None
    try:
        problem = _read(answer, send(call), named["at"])
        status = "error" if problem else "ok"
        if problem:
            error = Error(type=problem.type, message=kept_message(problem.message))
            failure = named["span"]
            writer.write(Failure(id=failure, span=failure, at=time.time_ns(), error=error))
    finally:
        writer.write(End(**named, ended=time.time_ns(), status=status, answer=answer, failure=failure))


def _read(answer: Answer, response: Response, began: int) -> Problem | None:
    """Fills in the answer, and says why the call failed if it did."""
    read = responses.read(
        answer, response.status or 0, response.headers, response.body, has_all=response.problem is None
    )
    reply, is_whole = read.reply, read.is_whole
    if answer.streamed and response.first_at:
        answer.first_chunk_ms = round((response.first_at - began) / 1e6, 3)
    if response.status is None:
        problem = response.problem or Problem("NoReply", "no server answered")
        answer.attempts = [problem.type]
        return problem
    answer.attempts = [response.status]
    text = response.body.decode(errors="replace")
    if 300 <= response.status < 400:
        return Problem(f"HTTP {response.status}", "a redirect, which a fork does not follow")
    if response.status >= 400:
        return Problem(f"HTTP {response.status}", reply.error.message if reply.error else text)
    if reply.error:
        return reply.error
    if not is_whole:
        return Problem("IncompleteReply", "the connection ended before the reply did")
    return None if reply.choices else Problem("NoReply", f"the server's answer is not a model reply: {text}")
