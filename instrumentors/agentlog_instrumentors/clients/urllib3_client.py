"""The hooks in urllib3, which requests and boto3 send through."""

from __future__ import annotations

import functools
import http.client
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast
from weakref import WeakKeyDictionary

from agentlog.capture.models import interception
from agentlog.capture.models.interception import Respond
from agentlog.capture.models.received import Received, decompress
from agentlog.wire.conversation import Problem
from agentlog_instrumentors.clients import exchanges, http_responses
from agentlog_instrumentors.clients.attempts import Attempt, as_bytes, error_class, with_headers
from agentlog_instrumentors.gates import only_if
from agentlog_instrumentors.patches import Args, Kwargs

_DEFAULT_PORTS = {"http": 80, "https": 443}

_unopened_tunnels: WeakKeyDictionary[Any, Callable[..., Any]] = WeakKeyDictionary()
"""By connection."""


def _may_be_wanted(request: Any) -> bool:
    try:
        return exchanges.is_wanted(request.method, request.url, request.body)
    except AttributeError:
        return False  # It is not prepared, and requests will say so.


@only_if(_may_be_wanted, "request")
def session_send(wrapped: Callable[..., Any], session: Any, args: Args, kwargs: Kwargs) -> Any:
    """For requests, which follows redirects and reads the body above urllib3."""
    return exchanges.grouped(wrapped, session, args, kwargs)


@only_if(exchanges.is_wanted, "method", "url", "body")
def urlopen(wrapped: Callable[..., Any], pool: Any, args: Args, kwargs: Kwargs) -> Any:
    return exchanges.grouped(wrapped, pool, args, kwargs)


@exchanges.inner_hook
def make_request(wrapped: Callable[..., Any], pool: Any, args: Args, kwargs: Kwargs) -> Any:
    if (exchange := exchanges.current()) is None or len(args) != 3:
        return wrapped(*args, **kwargs)
    return exchange.send(_Attempt(wrapped, pool, args, kwargs))


def prepare_proxy(wrapped: Callable[..., Any], pool: Any, args: Args, kwargs: Kwargs) -> Any:
    """A request that is answered from the record needs no tunnel, so that waits until one is sent."""
    if not (interception.model_calls and exchanges.current() and args):
        return wrapped(*args, **kwargs)
    _unopened_tunnels[args[0]] = wrapped
    return None


class _Attempt(Attempt):
    def __init__(self, send: Callable[..., Any], pool: Any, args: Args, options: Kwargs) -> None:
        self._send, self._pool, self._args, self._options = send, pool, args, options
        self._connection, self.method, self._target = args
        self.url = (
            _origin(pool.scheme, pool.host, pool.port) + self._target
            if self._target[:1] == "/"
            else self._target
        )
        self.body = as_bytes(options.get("body"))

    def headers(self) -> Iterable[tuple[Any, Any]]:
        return list((self._options.get("headers") or {}).items())

    def replace(self, body: bytes, headers: Mapping[str, str]) -> None:
        self._options = {
            **self._options,
            "body": body,
            "headers": dict(with_headers(self.headers(), headers)),
        }

    def send(self) -> Any:
        if _unopened_tunnels and (prepare := _unopened_tunnels.pop(self._connection, None)):
            prepare(self._connection)
        return self._send(*self._args, **self._options)

    def answer(self, respond: Respond) -> Any:
        made, options = http_responses.made(respond), self._options
        if "response_conn" not in options:
            return made  # Version 1 wraps it further up.
        return sys.modules["urllib3"].HTTPResponse(
            made,
            made.headers.items(),
            made.status,
            made.version,
            reason=made.reason,
            original_response=made,
            pool=self._pool,
            connection=options["response_conn"],
            retries=options["retries"],
            preload_content=options["preload_content"],
            decode_content=options["decode_content"],
            request_method=self.method,
            request_url=self._target,
        )

    def error(self, problem: Problem) -> BaseException:
        errors, said = (
            sys.modules["urllib3.exceptions"],
            problem.message.partition(": ")[2] or problem.message,
        )
        if kind := error_class(problem.type, http.client, OSError):
            return cast(BaseException, kind(problem.message))
        if problem.type == "ReadTimeoutError":
            error = errors.ReadTimeoutError(self._pool, self._target, said)
        elif problem.type == "ConnectTimeoutError":
            error = errors.ConnectTimeoutError(self._connection, said)
        elif problem.type.startswith("SSL"):
            error = errors.SSLError(problem.message)
        else:
            error = errors.NewConnectionError(self._connection, said)
        return cast(BaseException, error)

    def watch(self, response: Any) -> tuple[int, Received]:
        received = http_responses.watch(getattr(response, "_original_response", None) or response)
        if self._options.get("preload_content"):
            encoding = (
                None if self._options.get("decode_content") else received.headers.get("content-encoding")
            )
            received.content, received.is_closed = decompress(encoding, None, response.data or b""), True
        return response.status, received


@functools.lru_cache(64)
def _origin(scheme: str, host: str, port: int | None) -> str:
    shown_port = "" if port in (None, _DEFAULT_PORTS.get(scheme)) else f":{port}"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{shown_port}"
