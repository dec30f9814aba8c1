"""Runs programs as a user does: in a folder of their own, in a real process."""

import functools
import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from agentlog.journal import reader, store

BIN = Path(sys.executable).parent
LAUNCHER = "opentelemetry-instrument"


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
        """Runs app.py in a fork of `preloaded`."""
        done = preloaded.run(["app.py", *arguments], self.folder, self.environment(**variables))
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
        done = self.run(BIN / "python", "app.py", PYTHONPATH=path, **variables)
        assert done.returncode == exits, done.stderr
        return done

    def agentlog(self, *arguments, exits=0, **variables):
        done = self.run("agentlog", *arguments, **variables)
        assert done.returncode == exits, done.stderr
        return done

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
