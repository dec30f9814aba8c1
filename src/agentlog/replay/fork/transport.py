"""Sends a fork's request once, with this process's credentials."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import httpx2
from opentelemetry.instrumentation.utils import suppress_instrumentation

from agentlog.journal.holds import MAX_REPLY_BYTES
from agentlog.replay.fork.destination import destination
from agentlog.replay.fork.fork_request import Call
from agentlog.values import learn_from
from agentlog.wire.conversation import Problem

SILENCE_SECONDS = 600

_is_sending = ContextVar("agentlog_is_sending", default=False)


@dataclass(slots=True)
class Response:
    status: int | None = None
    """None where no server answered."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """By lower-case name."""
    body: bytes = b""
    """Decompressed, and of a stream all that came."""
    first_at: int = 0
    """When its first bytes came, in nanoseconds since the epoch."""
    problem: Problem | None = None
    """The error that ended the connection."""


Sender = Callable[[Call], Response]
"""Reports a failed call in the response, and does not raise."""


def _is_not_ours(_: logging.LogRecord) -> bool:
    return not _is_sending.get()


@contextmanager
def _unobserved() -> Iterator[None]:
    """The dashboard and `fix_this_crash` send from inside the program. Keep out of its logs and traces."""
    for name in ("httpx2", "httpcore2.connection", "httpcore2.http11", "httpcore2.proxy"):
        logging.getLogger(name).addFilter(_is_not_ours)
    token = _is_sending.set(True)
    try:
        with suppress_instrumentation():
            yield
    finally:
        _is_sending.reset(token)


def send(call: Call) -> Response:
    """Follows no redirect, which would take the key to another server."""
    target = destination(call, os.environ)
    learn_from(dict(target.headers))  # A server that refuses a key may quote it.
    headers = {"content-type": "application/json", "user-agent": "agentlog", **target.headers}
    response, body = Response(), bytearray()
    try:
        with (
            _unobserved(),
            httpx2.stream(
                "POST", target.url, content=call.content, headers=headers, timeout=SILENCE_SECONDS
            ) as answer,
        ):
            response.status, response.headers = answer.status_code, dict(answer.headers)
            for chunk in answer.iter_bytes():
                response.first_at = response.first_at or time.time_ns()
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise ValueError(f"the reply passed the limit of {MAX_REPLY_BYTES // 1_000_000} MB")
    # ImportError is for a SOCKS proxy, which needs another package.
    except (httpx2.HTTPError, httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
        response.problem = Problem(type(error).__name__, str(error))
    response.body = bytes(body)
    return response
