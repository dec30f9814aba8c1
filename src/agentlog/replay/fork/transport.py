"""Sends a fork's request once, with this process's credentials."""

from __future__ import annotations

import http.client
import os
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from agentlog.journal.holds import MAX_REPLY_BYTES
from agentlog.replay.fork.destination import destination
from agentlog.replay.fork.fork_request import Call
from agentlog.values import learn_from
from agentlog.wire import Problem

SILENCE_SECONDS = 600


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
    """What broke the connection."""


Sender = Callable[[Call], Response]
"""Says in the response, and not by raising, that a call failed."""


class _AsItComes(urllib.request.HTTPErrorProcessor):
    """Takes every status as the answer, so that no redirect is followed."""

    def http_response(self, request: object, response: http.client.HTTPResponse) -> http.client.HTTPResponse:
        return response

    https_response = http_response


def send(call: Call) -> Response:
    target = destination(call, os.environ)
    learn_from(dict(target.headers))  # A server that refuses a key may quote it.
    headers = {"content-type": "application/json", "user-agent": "agentlog", **target.headers}
    request = urllib.request.Request(target.url, call.content, headers)
    response, body = Response(), bytearray()
    try:
        with urllib.request.build_opener(_AsItComes).open(request, timeout=SILENCE_SECONDS) as answer:
            response.status = answer.status
            response.headers = {name.lower(): value for name, value in answer.headers.items()}
            while chunk := answer.read1():
                response.first_at = response.first_at or time.time_ns()
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise ValueError(f"the reply passed the limit of {MAX_REPLY_BYTES // 1_000_000} MB")
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = error.__context__ if isinstance(error, urllib.error.URLError) and error.__context__ else error
        response.problem = Problem(type(cause).__name__, str(cause))
    response.body = bytes(body)
    return response
