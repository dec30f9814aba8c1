"""Stops a replayed program before it starts an unknown command, or signals a process that is not its own."""

from __future__ import annotations

import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from agentlog.capture import switch
from agentlog.capture.tools import commands
from agentlog.originals import open, os
from agentlog.replay import harmless_commands
from agentlog.replay.playback.effects.connections import wrap
from agentlog.replay.playback.effects.guard import FOR_REAL_VARIABLE, is_called_from
from agentlog.replay.playback.effects.scratch_files import ScratchFiles
from agentlog.short_text import clip
from agentlog.values import redact_command
from agentlog_instrumentors.patches import Args, Kwargs

STAND_IN = "agentlog-stand-in"
"""The name of the shell that plays a recorded command."""
STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")
SIGNALS = ("os.kill", "os.killpg")
# They ask the system about itself. agentlog asks git about the checkout, and exports through a process.
ASKERS = (
    "platform",
    "ctypes.util",
    "uuid",
    "distro",
    "cpuinfo",
    "agentlog.capture.git",
    "agentlog.capture.export",
)
MAX_SHOWN_CHARS = 200


class Processes:
    def __init__(self, scratch: ScratchFiles) -> None:
        self._scratch, self._guard = scratch, scratch.guard
        self._is_checked: ContextVar[bool] = ContextVar("agentlog_process_checked", default=False)
        self._hook = next((each for each in _python_path(os.environ) if each.endswith("startup_hook")), None)

    def install(self) -> None:
        wrap("subprocess", "Popen.__init__", self._popen)
        wrap("uvloop", "Loop.subprocess_exec", self._by_uvloop)
        wrap("uvloop", "Loop.subprocess_shell", self._by_uvloop)

    def on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if event in SIGNALS:
            if args[1] and not _is_own(args[0]):
                self._guard.check(f"sent signal {int(args[1])} to process {args[0]}")
        elif event == "os.system":
            self._check(["sh", "-c", os.fsdecode(args[0])], None)
        elif not self._is_checked.get():
            words = [args[1]] if isinstance(args[1], str | bytes) else list(args[1])
            self._check(list(map(os.fsdecode, (args[0], *words[1:]))), args[-1])

    def _popen(self, wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
        given = args[0] if args else kwargs.get("args")
        listed = [given] if isinstance(given, str | bytes | os.PathLike) else given
        if len(args) > 1 or not listed or not isinstance(listed, list | tuple) or kwargs.get("executable"):
            return wrapped(*args, **kwargs)  # The audit event tells.
        words = [os.fsdecode(word) for word in listed]
        self._check(["sh", "-c", words[0]] if kwargs.get("shell") else words, kwargs.get("env"))
        kwargs = {key: value for key, value in kwargs.items() if key != "args"}
        if not kwargs.get("shell"):
            folder = os.fsdecode(kwargs.get("cwd") or "")
            copies = [self._scratch.existing_copy(os.path.join(folder, word)) for word in words[1:]]
            if any(copies):
                given = [words[0], *(copy or word for copy, word in zip(copies, words[1:], strict=True))]
        if copy := self._scratch.existing_copy(kwargs.get("cwd")):
            kwargs["cwd"] = copy
        if self._is_for_real() or commands.is_server.get():
            kwargs["env"] = {**(kwargs.get("env") or os.environ), FOR_REAL_VARIABLE: "1"}
        token = self._is_checked.set(True)
        try:
            return wrapped(given, **kwargs)
        finally:
            self._is_checked.reset(token)

    def _is_for_real(self) -> bool:
        return self._guard.is_in_live_tool() or commands.starting.get() in self._guard.player.plan.live_tools

    def _by_uvloop(self, wrapped: Callable[..., Any], _: object, args: Args, kwargs: Kwargs) -> Any:
        is_shell = wrapped.__name__.endswith("shell")
        self._check([*(("sh", "-c") * is_shell), *map(os.fsdecode, args[1:])], kwargs.get("env"))
        return wrapped(*args, **kwargs)

    def _check(self, args: Sequence[str], environment: Mapping[Any, Any] | None) -> None:
        is_ours = STAND_IN in args[3:4] or (args[2:3] and f"' {STAND_IN} " in args[2])
        if not (
            is_ours or commands.is_server.get() or self._is_for_real() or self.is_harmless(args, environment)
        ):
            is_line = list(args[:2]) == ["sh", "-c"]
            shown = args[2] if is_line else shlex.join(redact_command(list(args)))
            self._guard.check(f"run the command `{clip(shown, MAX_SHOWN_CHARS)}`")

    def is_harmless(self, args: Sequence[str], environment: Mapping[Any, Any] | None = None) -> bool:
        found = harmless_commands.commands_in(args)
        given = os.environ if environment is None else environment
        variables = {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
        return is_called_from(*ASKERS) or (
            found is not None
            and all(harmless_commands.only_reads(each) or self._is_guarded(each, variables) for each in found)
        )

    def _is_guarded(self, command: Sequence[str], variables: Mapping[str, str]) -> bool:
        """It is this environment's Python, or a script for it, and will join the replay."""
        if switch.REPLAY_VARIABLE not in variables or self._hook not in _python_path(variables):
            return False
        program = shutil.which(command[0], path=variables.get("PATH")) or ""
        if harmless_commands.is_python(program):
            if harmless_commands.skips_startup_hook(command):
                return False
        else:
            try:
                with open(program, "rb") as script:
                    program = os.fsdecode(script.readline(1000)).removeprefix("#!").strip()
            except OSError:
                return False
        is_here = os.path.dirname(os.path.abspath(program)) == os.path.dirname(sys.executable)
        return is_here and harmless_commands.is_python(program)


def _python_path(variables: Mapping[str, str]) -> list[str]:
    return variables.get("PYTHONPATH", "").split(os.pathsep)


def _is_own(pid: int) -> bool:
    """In this process group, or a child; the system refuses a signal to one that is gone."""
    try:
        if pid <= 0 or os.getpgid(pid) == os.getpgrp():
            return pid >= 0
        if hasattr(os, "waitid"):
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    except OSError:
        pass
    return True
