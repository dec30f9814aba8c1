"""Runs `python app.py` in a fork of a process that has imported the SDKs, which takes seconds each time.

The program still has a process, a folder, an environment and an exit of its own, and imports agentlog itself.
It is for tests in which it does not matter that the SDKs were imported first.
"""

import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

MODULES = ("anthropic", "openai", "openai.resources.chat", "openai.resources.responses")
MAX_SECONDS = 240


class Preloaded(subprocess.Popen):
    def __init__(self):
        super().__init__(
            [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def run(self, arguments, folder, environment):
        with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
            order = [arguments, str(folder), environment, [os.devnull, out.name, err.name]]
            print(json.dumps(order), file=self.stdin, flush=True)
            code = int(self.stdout.readline())
            return subprocess.CompletedProcess(
                arguments, code, Path(out.name).read_text(), Path(err.name).read_text()
            )


def _become(arguments, folder, environment, streams):
    # So that a hang ends before the test's own limit, which would leave the next test with this one's answer.
    signal.alarm(MAX_SECONDS)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.orig_argv = arguments, [sys.executable, *arguments]
    sys.path.insert(0, folder)
    runpy.run_path(os.path.join(folder, arguments[0]), run_name="__main__")


def _serve():
    for name in MODULES:
        importlib.import_module(name)
    gc.freeze()  # Or each fork would walk through all of it, and copy it, as it exits.
    for line in sys.stdin:
        if not (child := os.fork()):
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


if __name__ == "__main__":
    _become(*_serve())
