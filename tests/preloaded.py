"""A fork server: runs `python app.py` in a fork of a Python that has imported the slow libraries.

The server is itself `python app.py`, held in its `sitecustomize`. Each fork takes on a folder, an
environment and streams, and returns to the interpreter. So the program is a real `__main__` with no frame
of ours above it, imports agentlog itself, and crashes and exits as usual. It differs from a fresh process
in three ways: the libraries were imported first, `__file__` is relative, and all forks share a hash seed.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

OUR_DEPENDENCIES = (
    "asyncio",
    "ctypes",
    "difflib",
    "executing",
    "msgspec",
    "opentelemetry.instrumentation.auto_instrumentation",
    "opentelemetry.instrumentation.instrumentor",
    "opentelemetry.sdk.trace.export",
    "pure_eval",
    "wrapt",
)
SDKS = ("anthropic", "openai", "openai.resources.chat", "openai.resources.responses")
MAX_ORDER_BYTES = 1 << 20


class Preloaded:
    """Runs one program at a time."""

    def __init__(self, modules):
        self._hook = tempfile.TemporaryDirectory()
        os.symlink(__file__, os.path.join(self._hook.name, "sitecustomize.py"))
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._server = subprocess.Popen(
                # Python makes the script's path absolute before `sitecustomize`, unless its folder is gone.
                ["sh", "-c", 'rmdir "$PWD" && exec "$@"', "sh", sys.executable, "app.py", *modules],
                cwd=tempfile.mkdtemp(),
                env={**os.environ, "PYTHONPATH": self._hook.name},
                stdin=theirs,
                stdout=subprocess.DEVNULL,
            )

    def run(self, arguments, folder, environment):
        (out, their_out), (err, their_err) = os.pipe(), os.pipe()
        order = json.dumps([arguments, str(folder), environment]).encode()
        socket.send_fds(self._socket, [order], [their_out, their_err])
        os.close(their_out)
        os.close(their_err)
        pid = self._answer()
        readers = ThreadPoolExecutor(2)
        printed = readers.map(_read_all, (out, err))
        readers.shutdown(wait=False)
        try:
            code = self._answer()
        except BaseException:  # The test timed out, and the next one must not get this program's answer.
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            self._answer()
            raise
        return subprocess.CompletedProcess(arguments, code, *printed)

    def close(self):
        self._socket.close()
        self._server.wait()
        self._hook.cleanup()

    def _answer(self):
        return int(self._socket.recv(32))


def _read_all(pipe):
    with open(pipe) as file:
        return file.read()


def _serve():
    """Returns only in a fork, with its order."""
    for name in sys.argv[1:]:
        importlib.import_module(name)
    importlib.import_module("opentelemetry.util._importlib_metadata").entry_points()  # It keeps them.
    gc.freeze()  # Or each fork would walk through all of it, and copy it, as it exits.
    with socket.socket(fileno=os.dup(0)) as tests:
        while True:
            order, streams, *_ = socket.recv_fds(tests, MAX_ORDER_BYTES, 2)
            if not order:
                os._exit(0)
            if not (child := os.fork()):
                return *json.loads(order), streams
            for stream in streams:
                os.close(stream)
            tests.send(b"%d" % child)
            tests.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _become(arguments, folder, environment, streams):
    for number, stream in enumerate([os.open(os.devnull, os.O_RDONLY), *streams]):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    sys.path.remove(os.environ["PYTHONPATH"])
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.orig_argv = arguments, [sys.executable, *arguments]
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    # The launcher's, if it is on that path. Where there is none, `site` expects the ImportError.
    del sys.modules["sitecustomize"]
    importlib.import_module("sitecustomize")


if __name__ == "sitecustomize":
    _become(*_serve())
