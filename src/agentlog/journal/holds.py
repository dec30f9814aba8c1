"""A pause, as files in a run folder, and the messages sent to a paused call.

The file `paused` requests it, and its length is how many calls may still pass. A paused call listens
on a socket that is named after it, and continues when it is woken and finds that name gone.
"""

from __future__ import annotations

import contextlib
import fcntl
import re
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from agentlog.journal import liveness, store
from agentlog.originals import os

MAX_ADDRESS_BYTES = 100
MAX_REPLY_BYTES = 128_000_000
"""Of the reply to a fork, whoever sends it."""

_HELD_NAME = re.compile(store.HELD_NAME)


class Held(NamedTuple):
    session: str
    step: int
    span: str
    process: str

    @property
    def name(self) -> str:
        return f"{self.session}.{self.step}.{self.span}.{self.process}.held"


class Order(msgspec.Struct):
    """Asks a paused call's client to post this. Without a body, it only asks whether the client could."""

    url: str
    body: bytes | None = None


class Result(msgspec.Struct):
    refusal: str | None = None
    status: int | None = None
    headers: dict[str, str] = {}
    body: bytes = b""
    first_at: int = 0
    problem: tuple[str, str] | None = None
    """The type and message of what broke the connection."""


def line(message: Order | Result) -> bytes:
    return msgspec.json.encode(message) + b"\n"


def held_in(launch: Path) -> list[Held]:
    """The longest wait first. A killed process leaves its sockets behind, and they do not count."""
    found = []
    for path in launch.glob("*.held"):
        if (name := _HELD_NAME.fullmatch(path.name)) and liveness.is_alive(launch, name[4]):
            with contextlib.suppress(FileNotFoundError):
                found.append((path.lstat().st_mtime_ns, Held(name[1], int(name[2]), name[3], name[4])))
    return [held for _, held in sorted(found)]


@contextlib.contextmanager
def lending(launch: Path, fork_id: str) -> Iterator[None]:
    """Shows that a held call sends this fork, and so cannot go on before it ends."""
    path = launch / f"{fork_id}.lent"
    mark = store.open_private(path, os.O_WRONLY | os.O_CREAT)
    try:
        fcntl.flock(mark, fcntl.LOCK_EX)
        yield
    finally:
        path.unlink(missing_ok=True)
        os.close(mark)


def lent_to(launch: Path) -> list[str]:
    return sorted(path.stem for path in launch.glob("*.lent") if liveness.is_held(path))


@contextlib.contextmanager
def locked_pause(launch: Path, *, create: bool = False) -> Iterator[int | None]:
    """The descriptor of `paused`, or None if there is none. Nobody else holds or releases meanwhile."""
    while True:
        try:
            mark = store.open_private(launch / store.PAUSED_FILE, os.O_RDWR | (os.O_CREAT if create else 0))
        except FileNotFoundError:
            if create:
                raise
            break
        try:
            fcntl.flock(mark, fcntl.LOCK_EX)
            if os.fstat(mark).st_nlink:
                yield mark
                return
        finally:
            fcntl.flock(mark, fcntl.LOCK_UN)  # A child forked meanwhile shares the lock.
            os.close(mark)
    yield None


def add_passes(mark: int, count: int) -> bool:
    """False if there are none to take away."""
    passes = os.fstat(mark).st_size + count
    if passes >= 0:
        os.ftruncate(mark, passes)
    return passes >= 0


def listen(path: Path) -> socket.socket:
    with contextlib.ExitStack() as on_failure:
        listener = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        with _address(path) as address:
            listener.bind(address)
        on_failure.callback(path.unlink)
        path.chmod(0o600)
        listener.listen()
        on_failure.pop_all()
    return listener


def connect(path: Path, timeout: float) -> socket.socket:
    with contextlib.ExitStack() as on_failure, _address(path) as address:
        connection = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        connection.settimeout(timeout)
        connection.connect(address)
        on_failure.pop_all()
    return connection


def release(path: Path) -> bool:
    """False if the call was gone already. It wakes when the connection closes."""
    try:
        with connect(path, 0):
            path.unlink()
    except BlockingIOError:
        path.unlink(missing_ok=True)  # Its queue is full, so it is about to wake.
    except (FileNotFoundError, ConnectionError):
        return False
    return True


@contextlib.contextmanager
def _address(path: Path) -> Iterator[str]:
    """An address is short, so a deep folder is reached through a link that lasts for this moment."""
    if len(bytes(path)) <= MAX_ADDRESS_BYTES:
        yield str(path)
        return
    with tempfile.TemporaryDirectory(dir="/tmp") as near:  # TMPDIR may be as deep.
        os.symlink(path.parent.absolute(), f"{near}/l")
        yield f"{near}/l/{path.name}"
