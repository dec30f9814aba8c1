"""Records the output and exit status of a command that a model asked for, however the program reads them."""

from __future__ import annotations

import contextlib
import functools
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from agentlog.capture.read_copies import ReadCopy
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.capture.tools import commands, raised
from agentlog.faults import contained
from agentlog.journal.records import Command
from agentlog.originals import os, time_ns
from agentlog.values import settled
from agentlog.values.snapshots import MAX_STEP_BYTES
from agentlog_instrumentors.patches import Args, Kwargs

STREAMS = ("stdout", "stderr")
REPLAYED_TIMEOUT_SECONDS = 0.5
"""For a stand-in to print, when all that is left is to let the recorded timeout pass."""

_runs: WeakKeyDictionary[Any, _Run] = WeakKeyDictionary()
_unwritten: dict[_Run, None] = {}


class _Run:
    def __init__(self, session: OpenSession, command: Command) -> None:
        self.session, self.command = session, command
        self.copies: dict[str, ReadCopy] = {}
        self.is_communicating = self.will_time_out = False
        self._files: dict[str, tuple[int, int]] = {}
        self._pid = os.getpid()

    @contextlib.contextmanager
    def starting(self, *, is_given_input: bool = False) -> Iterator[Sequence[str] | None]:
        """Yields what a replay starts instead. That tells of a recorded timeout in the record it is shown."""
        token, _unwritten[self] = commands.starting.set(self.command.tool), None
        try:
            found = next(
                filter(None, (ask(self.command, is_given_input) for ask in commands.interceptors)), None
            )
            self.will_time_out, self.command.timeout = self.command.timeout is not None, None
            yield found
        except OSError as error:
            with contained("recording a command"):
                self.command.raised = raised.snapshot(error)
            self.write()
            raise
        except BaseException:
            _unwritten.pop(self, None)
            raise
        finally:
            commands.starting.reset(token)

    def note_files(self, kwargs: Kwargs) -> None:
        """Output that goes to a file is read back from there, once if both streams share it."""
        for name in STREAMS[:1] if kwargs.get("stdout") is kwargs.get("stderr") else STREAMS:
            with contextlib.suppress(AttributeError, OSError, ValueError, TypeError):
                file: Any = kwargs.get(name)
                offset = os.lseek(file.fileno(), 0, os.SEEK_CUR)
                self._files[name] = _for_reading(file), offset

    def follow(self, process: Any) -> None:
        for name in STREAMS:
            if (stream := getattr(process, name)) is not None:
                self.copies[name] = ReadCopy(self.write_if_over)
                self.copies[name].follow(stream)

    def write_if_over(self) -> None:
        is_read = all(copy.has_ended for copy in self.copies.values())
        if self.command.exit_code is not None and is_read and not self.is_communicating:
            self.write()

    def write(self) -> None:
        if _unwritten.pop(self, False) is False or self._pid != os.getpid():
            return
        with contained("recording a command"):
            outputs = {name: bytes(copy.data) for name, copy in self.copies.items()}
            for name, (descriptor, offset) in self._files.items():
                outputs[name] = os.pread(descriptor, MAX_STEP_BYTES, offset)
                os.close(descriptor)
            command = self.command
            command.ended = command.ended or time_ns()
            values = settled(
                lambda: {name: commands.output_value(command, data) for name, data in outputs.items() if data}
            )
            command.stdout, command.stderr = map(values.get, STREAMS)
            self.session.write(command)
            self.copies = {}

    def exited(self, code: int | None) -> None:
        if code is not None and self.command.exit_code is None:
            self.command.exit_code, self.command.ended = code, time_ns()
        self.write_if_over()

    def timed(self, wrapped: Callable[..., Any], args: Args, kwargs: Kwargs, position: int) -> Any:
        """Calls a method whose argument at `position` is a timeout."""
        timeout = args[position] if len(args) > position else kwargs.get("timeout")
        if timeout and self.will_time_out:
            args, kwargs = args[:position], {**kwargs, "timeout": min(timeout, REPLAYED_TIMEOUT_SECONDS)}
        try:
            return wrapped(*args, **kwargs)
        except sys.modules["subprocess"].TimeoutExpired as error:
            error.timeout = self.command.timeout = timeout
            raise


def popen(start: Callable[..., Any], process: Any, args: Args, kwargs: Kwargs) -> Any:
    given = args[0] if args else kwargs.get("args")
    run = _begin(given, is_shell=bool(kwargs.get("shell"))) if len(args) <= 1 else None
    if run is None:
        return start(*args, **kwargs)
    with run.starting(is_given_input=kwargs.get("stdin") == sys.modules["subprocess"].PIPE) as stand_in:
        if stand_in:
            args = (stand_in,)
            replaced = ("args", "shell", "executable", "cwd", "env", "user", "group", "preexec_fn")
            kwargs = {key: value for key, value in kwargs.items() if key not in replaced}
        run.note_files(kwargs)
        start(*args, **kwargs)
    with contained("following a command"):
        process.args, _runs[process] = given, run
        run.follow(process)
    return None


def communicate(wrapped: Callable[..., Any], process: Any, args: Args, kwargs: Kwargs) -> Any:
    if (run := _runs.get(process)) is None:
        return wrapped(*args, **kwargs)
    before = {name: len(copy.data) for name, copy in run.copies.items()}
    run.is_communicating = True
    try:
        return run.timed(wrapped, args, kwargs, 1)
    finally:
        run.is_communicating = False
        with contained("recording a command's output"):
            # With two pipes or a timeout it reads the descriptors themselves, and gathers all calls' pieces.
            gathered = getattr(process, "_fileobj2output", {})
            for name, copy in run.copies.items():
                stream = getattr(process, name)
                if pieces := gathered.get(stream):
                    del copy.data[: before[name]]
                    copy.add(b"".join(pieces))
                copy.has_ended |= stream.closed
            run.exited(process.returncode)


def wait(wrapped: Callable[..., Any], process: Any, args: Args, kwargs: Kwargs) -> Any:
    """Also wraps `poll`."""
    if (run := _runs.get(process)) is None:
        return wrapped(*args, **kwargs)
    code = run.timed(wrapped, args, kwargs, 0)
    with contained("recording a command's exit"):
        for name, copy in run.copies.items():
            copy.has_ended |= getattr(getattr(process, name), "closed", True)
        run.exited(code)
    return code


def pipe_data_received(wrapped: Callable[..., Any], transport: Any, args: Args, kwargs: Kwargs) -> Any:
    with contained("recording a command's output"):
        if (run := _runs.get(transport._proc)) and (copy := run.copies.get(STREAMS[args[0] - 1])):
            copy.add(args[1])
    return wrapped(*args, **kwargs)


def process_exited(wrapped: Callable[..., Any], transport: Any, args: Args, kwargs: Kwargs) -> Any:
    with contained("recording a command's exit"):
        if transport._proc is not None and (run := _runs.get(transport._proc)):
            run.is_communicating = True  # asyncio may not have read all of its output yet.
            run.exited(args[0])
    return wrapped(*args, **kwargs)


def connection_lost(wrapped: Callable[..., Any], transport: Any, args: Args, kwargs: Kwargs) -> Any:
    if transport._proc is not None and (run := _runs.get(transport._proc)):
        run.write()
    return wrapped(*args, **kwargs)


@functools.cache
def wrap_system() -> None:
    """With a plain function, since programs pickle `os.system` for a pool."""
    shared: Any = sys.modules["os"]
    wrapped = shared.system

    @functools.wraps(wrapped)
    def system(command: Any) -> Any:
        if (run := _begin(command, is_shell=True)) is None:
            return wrapped(command)
        with run.starting() as stand_in:
            status = wrapped(f"exec {shlex.join(stand_in)}" if stand_in else command)
        with contained("recording a command's exit"):
            run.exited(os.waitstatus_to_exitcode(status))
        return status

    system.__module__, shared.system = "os", system


def _for_reading(file: Any) -> int:
    """Linux can open a file anew that the program has open only for writing."""
    if not os.path.isfile(path := f"/dev/fd/{file.fileno()}"):
        raise OSError
    return int(os.dup(file.fileno()) if file.readable() else os.open(path, os.O_RDONLY))


def _begin(given: Any, *, is_shell: bool) -> _Run | None:
    with contained("recording the start of a command"), contextlib.suppress(TypeError):
        words = [os.fsdecode(word) for word in (given if isinstance(given, list | tuple) else [given])]
        if words and (found := commands.asked_for(words[0] if is_shell else words)):
            return _Run(*found)
    return None


def _write_the_rest() -> None:
    for run in list(_unwritten):
        run.write()


recorder.state.before_close.insert(0, _write_the_rest)
