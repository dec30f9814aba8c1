"""Holds one model call until it is let go, and meanwhile sends forks through its client."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import socket
import sys
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import msgspec

from agentlog import faults
from agentlog.capture.models.model_steps import ModelStep
from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import OpenStep
from agentlog.generator_blocks import contextmanager
from agentlog.journal import holds
from agentlog.journal.holds import Held, Order, Result
from agentlog.originals import time_ns

NO_CLIENT = Result(refusal="it is paused at an llm_call block, or in a client other than httpx")
HANG_UP_CHECK_SECONDS = 0.1

_let_go: weakref.WeakSet[OpenStep] = weakref.WeakSet()
_read_order = msgspec.json.Decoder(Order).decode


class Client(Protocol):
    """Says in the result, and not by raising, that an order failed."""

    def send(self, order: Order) -> Result: ...

    async def async_send(self, order: Order) -> Result: ...


def hold(model: ModelStep, client: Client | None = None) -> None:
    with _listening(model) as place:
        while place and place.path.exists():
            connection = place.listener.accept()[0]
            connection.settimeout(None)
            with connection, connection.makefile("rb") as lines:
                while order := _next_order(lines):
                    answer = holds.line(_send(client, order, connection) if client else NO_CLIENT)
                    with contextlib.suppress(ConnectionError):
                        connection.sendall(answer, getattr(socket, "MSG_NOSIGNAL", 0))


async def async_hold(model: ModelStep, client: Client | None = None) -> None:
    if not is_on_event_loop():
        faults.notice("an async model call was not paused: only asyncio's event loop can be paused")
        return
    with _listening(model) as place:
        while place and place.path.exists():
            place.listener.setblocking(False)
            connection, _ = await asyncio.get_running_loop().sock_accept(place.listener)
            lines, answers = await asyncio.open_unix_connection(sock=connection, limit=sys.maxsize)
            with contextlib.closing(answers), contextlib.suppress(ConnectionError, msgspec.DecodeError):
                await _answer_orders(client, lines, answers)


def _send(client: Client, order: Order, connection: socket.socket) -> Result:
    """From another thread, so that a fork that hangs and is cancelled does not keep the program waiting."""
    results: list[Result] = []
    context = contextvars.copy_context()
    sending = threading.Thread(target=lambda: results.append(context.run(client.send, order)), daemon=True)
    try:
        sending.start()
    except RuntimeError as error:
        return Result(refusal=str(error))
    while sending.is_alive() and not _has_hung_up(connection):
        sending.join(HANG_UP_CHECK_SECONDS)
    return results[0] if results else Result(refusal="the program gave the call up")


def _has_hung_up(connection: socket.socket) -> bool:
    try:
        return not connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except BlockingIOError:
        return False
    except OSError:
        return True


async def _answer_orders(
    client: Client | None, lines: asyncio.StreamReader, answers: asyncio.StreamWriter
) -> None:
    """The next line is awaited during each call, since the end of the lines cancels the call."""
    coming = asyncio.ensure_future(lines.readline())
    try:
        while line := await coming:
            coming = asyncio.ensure_future(lines.readline())
            result = NO_CLIENT
            if client:
                sending = asyncio.ensure_future(client.async_send(_read_order(line)))
                try:
                    await asyncio.wait([sending, coming], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    is_given_up = sending.cancel()
                if is_given_up:
                    continue
                result = sending.result()
            answers.write(holds.line(result))
            await answers.drain()
    finally:
        if not coming.cancel() and not coming.cancelled():
            coming.exception()  # Or asyncio would log it in the program's name.


def is_on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _next_order(lines: Iterator[bytes]) -> Order | None:
    try:
        return _read_order(next(lines, b""))
    except (ConnectionError, msgspec.DecodeError):
        return None


class _Place:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.listener = holds.listen(path)
        self.listener.settimeout(None)  # Whatever default the program has set.


@contextmanager
def _listening(model: ModelStep) -> Iterator[_Place | None]:
    """Gives None if the call may go at once."""
    place = None
    if not _was_held_as_block(model.step):
        try:
            place = _take_place(model.step)
        except OSError as error:
            faults.notice(f"a model call was not paused: {error}", about="holding")
        _let_go.add(model.step)
    began = time_ns()
    try:
        yield place
    finally:
        if place:
            model.answer.held_ms = round((time_ns() - began) / 1e6, 3)
            with place.listener, contextlib.suppress(OSError):
                place.path.unlink()


def _take_place(step: OpenStep) -> _Place | None:
    journal = recorder.state.journal
    assert journal is not None
    with holds.locked_pause(journal.launch) as mark:
        if mark is None or holds.add_passes(mark, -1):
            return None
        held = Held(step.session.info.id, step.start.step, step.start.span, journal.presence.name)
        return _Place(journal.launch / held.name)


def _was_held_as_block(step: OpenStep) -> bool:
    """An `llm_call` block and the first call inside it are one call."""
    outer = step.parent
    while outer is not None and (outer.is_on_wire or outer not in _let_go):
        outer = outer.parent
    if outer is not None:
        _let_go.discard(outer)
    return outer is not None
