"""Stops a fork from another thread, even while a call of it hangs."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from typing import Any, TypeVar

from agentlog.replay.fork.fork_request import Call
from agentlog.replay.fork.transport import Response, Sender

T = TypeVar("T")


class Cancelled(Exception):
    pass


class Cancellation:
    def __init__(self) -> None:
        self._asked: Future[Any] = Future()

    @property
    def is_asked(self) -> bool:
        return self._asked.done()

    def ask(self) -> None:
        with contextlib.suppress(InvalidStateError):
            self._asked.set_result(None)

    def send(self, send: Sender, call: Call) -> Response:
        """Raises Cancelled without waiting for the reply, which is then dropped."""
        sending = in_background(lambda: send(call))
        wait([sending, self._asked], return_when=FIRST_COMPLETED)
        if not sending.done():
            raise Cancelled
        return sending.result()


def in_background(work: Callable[[], T]) -> Future[T]:
    """Not in an executor, whose threads the interpreter waits for at exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="agentlog-fork", daemon=True).start()
    return future
