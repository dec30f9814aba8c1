"""Runs programs as a user does: in a folder of their own, in a real process.

`launch` forks its process from a server (preloaded.py), and `agentlog` runs a reading command in this one.
Both start a fresh interpreter in a test that is marked `slow`. `run` and `start` always do.
"""

import atexit
import collections
import contextlib
import functools
import gc
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from agentlog import cli, faults, settings
from agentlog.journal import reader, store
from tests.preloaded import OUR_DEPENDENCIES, SDKS, Preloaded

BIN = Path(sys.executable).parent
LAUNCHER = "opentelemetry-instrument"
READING_COMMANDS = (
    "context", "diff", "export", "failures", "flow", "import", "init", "search", "sessions", "show",
    "stats", "steps", "transcript", "validate", "why",
)  # fmt: skip
# Python or OpenTelemetry may read these as they load, which for a fork is long past.
READ_AT_START = re.compile(r"PYTHON|LC_|LANG$|TZ$|TMPDIR$|OTEL_(?!EXPORTER_OTLP_|INSTRUMENTATION_GENAI_)")
IMPORTS_AN_SDK = re.compile(r"\b(import|from) .*\b(openai|anthropic)\b")
WITH_SDKS = (*OUR_DEPENDENCIES, *SDKS)

starts_fresh = False
"""Whether the running test is marked `slow`."""
_idle_servers = collections.defaultdict(list)


@contextlib.contextmanager
def _server_with(modules):
    idle = _idle_servers[modules]
    try:
        server = idle.pop()
    except IndexError:
        server = Preloaded(modules)
        atexit.register(server.close)
    try:
        yield server
    finally:
        idle.append(server)


@functools.cache
def _launchers_folder():
    """The launcher puts this and the working folder on PYTHONPATH, and then becomes the program."""
    path = subprocess.check_output([BIN / LAUNCHER, "printenv", "PYTHONPATH"], text=True)
    return path.partition(os.pathsep)[0]


class _Process(subprocess.Popen):
    def __exit__(self, error, *details):
        if error:
            self.kill()  # Or a test that timed out would go on waiting for it.
        super().__exit__(error, *details)


@contextlib.contextmanager
def _captured(descriptor, redirect):
    """Both the stream and its file descriptor, which notices are written to. Yields a reader."""
    with tempfile.NamedTemporaryFile("a", buffering=1, encoding="utf-8") as file, redirect(file):
        before = os.dup(descriptor)
        os.dup2(file.fileno(), descriptor)
        try:
            yield lambda: file.flush() or Path(file.name).read_text()
        finally:
            os.dup2(before, descriptor)
            os.close(before)


def _without_faults(done, variables):
    if variables.get("AGENTLOG_STRICT", "true") == "true":
        # The SDK and the launcher swallow what a strict fault raises, and only log it.
        for sign in ("agentlog: fault", "Exception while calling", "Failed to auto initialize"):
            assert sign not in done.stderr, done.stderr
    return done


@dataclass
class Project:
    folder: Path

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def environment(self, **variables):
        """A variable given as None is removed."""
        merged = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **variables}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def run(self, *command, timeout=400, **variables):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env=self.environment(**variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        return _without_faults(done, variables)

    def run_in(self, preloaded, *arguments, exits=0, **variables):
        """Runs app.py, with no launcher, in a fork that has imported the modules in `preloaded`."""
        with _server_with(preloaded) as server:
            done = server.run(["app.py", *arguments], self.folder, self.environment(**variables))
        assert done.returncode == exits, done.stderr
        return _without_faults(done, variables)

    def start(self, *command, **variables):
        return _Process(
            [str(word) for word in command],
            cwd=self.folder,
            env=self.environment(**variables),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def launch(self, source, *, exits=0, **variables):
        """Runs `source` as app.py, as the OpenTelemetry launcher would after its own slow start."""
        self.write("app.py", source)
        path = f"{_launchers_folder()}{os.pathsep}{self.folder}"
        if not starts_fresh and not any(map(READ_AT_START.match, variables)):
            uses_sdks = any(
                IMPORTS_AN_SDK.search(each.read_text("latin-1")) for each in self.folder.glob("*.py")
            )
            modules = WITH_SDKS if uses_sdks else OUR_DEPENDENCIES
            return self.run_in(modules, exits=exits, PYTHONPATH=path, **variables)
        done = self.run(BIN / "python", "app.py", PYTHONPATH=path, **variables)
        assert done.returncode == exits, done.stderr
        return done

    def agentlog(self, *arguments, exits=0, **variables):
        if arguments and arguments[0] in READING_COMMANDS and not (variables or starts_fresh):
            done = self._in_this_process(["agentlog", *map(str, arguments)])
        else:
            done = self.run("agentlog", *arguments, **variables)
        assert done.returncode == exits, done.stderr
        return done

    def _in_this_process(self, command):
        with (
            pytest.MonkeyPatch.context() as patch,
            _captured(1, contextlib.redirect_stdout) as out,
            _captured(2, contextlib.redirect_stderr) as err,
        ):
            patch.chdir(self.folder)
            patch.setattr(sys, "argv", command)
            settings.current.cache_clear()
            patch.setattr(faults, "_wording", {})  # A process gives each notice once.
            code = 0
            try:
                cli.main()
            except SystemExit as ending:
                code = ending.code or 0
            finally:
                settings.current.cache_clear()
                gc.unfreeze()  # A command expects its process to end with it.
            return _without_faults(subprocess.CompletedProcess(command, code, out(), err()), {})

    @property
    def store(self):
        return self.folder / ".agentlog"

    @property
    def recording(self):
        return reader.read(store.launches(self.store)[0])

    @property
    def steps(self):
        return self.recording.steps

    @property
    def context(self):
        return (self.store / "context.md").read_text()

    def lines(self, tag=None):
        """The context's JSON lines."""
        found = [json.loads(line) for line in self.context.splitlines() if line and line[0] != "#"]
        return [line for line in found if tag in (None, line["tag"])]

    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in self.store.rglob("*") if path.is_file())
