"""The hooks in the standard library's urllib."""

from __future__ import annotations

import http.client
import urllib.error
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from agentlog.capture.models.interception import Respond
from agentlog.capture.models.received import Received
from agentlog.wire.conversation import Problem
from agentlog_instrumentors.clients import exchanges, http_responses
from agentlog_instrumentors.clients.attempts import Attempt, as_bytes, error_class
from agentlog_instrumentors.gates import only_if
from agentlog_instrumentors.patches import Args, Kwargs


def _may_be_wanted(target: Any, data: object) -> bool:
    if type(target) is not str:
        target, data = getattr(target, "selector", None), data or getattr(target, "data", None)
    return exchanges.is_wanted("POST" if data else "GET", target, data)


@only_if(_may_be_wanted, "fullurl", "data")
def open_url(wrapped: Callable[..., Any], opener: Any, args: Args, kwargs: Kwargs) -> Any:
    return exchanges.grouped(wrapped, opener, args, kwargs)


@exchanges.inner_hook
def do_open(wrapped: Callable[..., Any], handler: Any, args: Args, kwargs: Kwargs) -> Any:
    if (exchange := exchanges.current()) is None:
        return wrapped(*args, **kwargs)
    request = args[1] if len(args) > 1 else kwargs["req"]
    return exchange.send(_Attempt(lambda: wrapped(*args, **kwargs), request))


class _Attempt(Attempt):
    def __init__(self, send: Callable[[], Any], request: Any) -> None:
        self._send, self._request = send, request
        self.method, self.url, self.body = request.get_method(), request.full_url, as_bytes(request.data)

    def headers(self) -> Iterable[tuple[Any, Any]]:
        return list(self._request.header_items())

    def replace(self, body: bytes, headers: Mapping[str, str]) -> None:
        self._request.data = body
        for name, value in headers.items():
            self._request.add_unredirected_header(name, value)

    def send(self) -> Any:
        return self._send()

    def answer(self, respond: Respond) -> Any:
        response: Any = http_responses.made(respond)
        response.url, response.msg = self.url, response.reason
        return response

    def error(self, problem: Problem) -> BaseException:
        if kind := error_class(problem.type, http.client, OSError):
            error: BaseException = kind(problem.message)
            return error
        return urllib.error.URLError(problem.message.removeprefix("<urlopen error ").removesuffix(">"))

    def watch(self, response: Any) -> tuple[int, Received]:
        return response.status, http_responses.watch(response)
