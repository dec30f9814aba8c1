"""The forks that this server is sending."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import NamedTuple

from agentlog.journal import store
from agentlog.replay.fork.cancellation import Cancellation, in_background

CLOSING_SECONDS = 5


class RunningFork(NamedTuple):
    launch: Path
    ended: Future[Path]
    cancellation: Cancellation


_running: dict[str, RunningFork] = {}


def start(fork: Callable[..., Path]) -> RunningFork:
    """Returns once the fork has its session, and raises what refused it before then."""
    began: Future[Path] = Future()
    cancellation = Cancellation()
    ended = in_background(lambda: fork(began=began.set_result, cancellation=cancellation))
    wait([began, ended], return_when=FIRST_COMPLETED)
    launch = (began if began.done() else ended).result()
    running = _running[store.root_id(launch)] = RunningFork(launch, ended, cancellation)
    ended.add_done_callback(lambda _: _running.pop(store.root_id(launch)))
    return running


def cancel(session_id: str) -> bool:
    """False if no such fork is being sent. Otherwise its session is closed by the time this returns."""
    if running := _running.get(session_id):
        running.cancellation.ask()
        wait([running.ended], CLOSING_SECONDS)
    return running is not None


def cancel_all() -> None:
    for session_id in list(_running):
        cancel(session_id)
