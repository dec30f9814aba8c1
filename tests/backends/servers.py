"""Starts the real servers that scripts/test-backends put in the cache folder."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "agentlog"


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def fetch(url):
    with urllib.request.urlopen(url, timeout=10) as response:
        return response.read()


def eventually(probe, seconds=60):
    """The first answer of `probe` that is neither empty nor a connection error."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if found := probe():
                return found
        except OSError:
            pass
        time.sleep(0.2)
    raise TimeoutError(f"nothing after {seconds} s")


@contextmanager
def running(command, *, ready_url, log, variables=None):
    with (
        log.open("ab") as output,
        subprocess.Popen(
            command, env={**os.environ, **(variables or {})}, stdout=output, stderr=output
        ) as server,
    ):

        def is_ready():
            assert server.poll() is None, log.read_text()
            return fetch(ready_url) is not None

        try:
            eventually(is_ready, seconds=300)
            yield server
        finally:
            server.kill()


@dataclass
class Phoenix:
    url: str
    grpc_url: str

    def spans(self, project, count):
        def probe():
            found = json.loads(fetch(f"{self.url}/v1/projects/{project}/spans?limit=1000"))["data"]
            return sorted(found, key=lambda span: span["start_time"]) if len(found) >= count else None

        return eventually(probe)

    def sessions(self, project):
        return json.loads(fetch(f"{self.url}/v1/projects/{project}/sessions"))["data"]


@contextmanager
def phoenix(folder):
    http, grpc = free_ports(2)
    found = Phoenix(f"http://127.0.0.1:{http}", f"http://127.0.0.1:{grpc}")
    variables = {
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_PORT": str(http),
        "PHOENIX_GRPC_PORT": str(grpc),
        "PHOENIX_WORKING_DIR": str(folder),
        "PHOENIX_TELEMETRY_ENABLED": "false",
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
        "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
        "PHOENIX_ENABLE_MCP_SERVER": "false",
        "PHOENIX_ALLOWED_SANDBOX_PROVIDERS": "NONE",
    }
    command = [CACHE / "phoenix/bin/phoenix", "serve"]
    with running(command, ready_url=f"{found.url}/readyz", log=folder / "log", variables=variables):
        yield found
