"""Forks a call through the client of the paused program, which keeps its credentials to itself."""

from __future__ import annotations

import contextlib
import functools
import socket
from collections.abc import Callable
from pathlib import Path

import msgspec

from agentlog.journal import holds, store
from agentlog.journal.holds import Held, Order, Result
from agentlog.journal.recording import Step
from agentlog.replay.fork import resend
from agentlog.replay.fork.cancellation import Cancellation
from agentlog.replay.fork.fork_request import Call, Edit, ForkError, edited, recorded_call
from agentlog.replay.fork.transport import Response
from agentlog.wire.conversation import Problem

ANSWER_SECONDS = 30


def fork(
    launch: Path,
    step: Step,
    edit: Edit,
    *,
    notes: str = "",
    expected: str | None = None,
    samples: int = 0,
    began: Callable[[Path], None] = lambda _: None,
    cancellation: Cancellation | None = None,
) -> Path:
    """Through a paused client of `launch` that serves the step's address, or else as an ordinary fork.

    Returns the run folder of the new session.
    """
    run = functools.partial(
        resend.fork,
        step,
        edit,
        notes=notes,
        expected=expected,
        samples=samples,
        began=began,
        cancellation=cancellation,
    )
    url = edited(recorded_call(step), edit).url
    refusal = None
    with holds.locked_pause(launch):  # A call that does not listen yet would seem to have gone.
        waiting = holds.held_in(launch)
    for held in _nearest_first(waiting, step) if url else ():
        with contextlib.ExitStack() as stack:
            try:
                # One connection for the whole fork, so that a resume waits for its end.
                connection = stack.enter_context(holds.connect(launch / held.name, ANSWER_SECONDS))
                answer = _ask(connection, Order(url or ""))
            except TimeoutError:
                raise ForkError("the paused program is busy, perhaps with another fork; try again") from None
            except OSError:
                continue  # It has just been resumed.
            if answer.refusal is None:
                connection.settimeout(None)  # The client's own timeout applies.
                stack.callback(_hang_up, connection)
                lent = functools.partial(_mark_as_lent, stack, launch, began)
                return run(send=functools.partial(_send, connection), began=lent)
            refusal = refusal or answer.refusal
    try:
        return run()
    except ForkError as error:
        if refusal is None:
            raise
        raise ForkError(f"the paused program cannot send this: {refusal}. Without it: {error}") from None


def _mark_as_lent(
    stack: contextlib.ExitStack, launch: Path, began: Callable[[Path], None], fork: Path
) -> None:
    stack.enter_context(holds.lending(launch, store.root_id(fork)))
    began(fork)


def _hang_up(connection: socket.socket) -> None:
    """Closing is not enough while a cancelled call's thread still reads, and the program would wait."""
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _nearest_first(found: list[Held], step: Step) -> list[Held]:
    """Two clients for one address may have different keys."""
    return sorted(found, key=lambda one: (one.span != step.first.span, one.session != step.session.info.id))


def _send(connection: socket.socket, call: Call) -> Response:
    try:
        result = _ask(connection, Order(call.url or "", call.content))
    except OSError:
        return Response(problem=Problem("NoReply", "the paused program ended or gave up its call"))
    problem = ("NotSent", result.refusal) if result.refusal else result.problem
    return Response(
        result.status, result.headers, result.body, result.first_at, Problem(*problem) if problem else None
    )


def _ask(connection: socket.socket, order: Order) -> Result:
    connection.sendall(holds.line(order))
    with connection.makefile("rb") as lines:
        answer = lines.readline()
    if not answer.endswith(b"\n"):
        raise ConnectionResetError
    return msgspec.json.decode(answer, type=Result)
