"""Starts the real servers that scripts/test-backends put in the cache folder."""

import json
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "agentlog"
HERE = Path(__file__).parent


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
def running(command, *, ready_url, log, variables=None, any_answer=False):
    with (
        log.open("ab") as output,
        subprocess.Popen(
            command, env={**os.environ, **(variables or {})}, stdout=output, stderr=output
        ) as server,
    ):

        def is_ready():
            assert server.poll() is None, log.read_text()
            with suppress(urllib.error.HTTPError) if any_answer else nullcontext():
                fetch(ready_url)
            return True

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


@dataclass
class Jaeger:
    """Its addresses are known before it runs, so that it can be started late."""

    folder: Path
    ports: list[int] = field(default_factory=lambda: free_ports(4))

    def __post_init__(self):
        self.url, self.http_url, self.grpc_url = (f"http://127.0.0.1:{port}" for port in self.ports[:3])

    def running(self):
        names = ("QUERY_PORT", "HTTP_PORT", "GRPC_PORT", "QUERY_GRPC_PORT")
        variables = {
            "OTEL_TRACES_SAMPLER": "always_off",
            **dict(zip(names, map(str, self.ports), strict=True)),
        }
        command = [CACHE / "jaeger", "--config", HERE / "jaeger/config.yaml"]
        return running(
            command, ready_url=f"{self.url}/api/services", log=self.folder / "jaeger.log", variables=variables
        )

    def traces(self, service):
        """As the UI downloads them."""
        return json.loads(fetch(f"{self.url}/api/traces?service={service}&limit=10000"))

    def spans(self, service, count):
        def probe():
            found = {
                span["spanID"]: span for trace in self.traces(service)["data"] for span in trace["spans"]
            }
            return sorted(found.values(), key=lambda span: span["startTime"]) if len(found) >= count else None

        return eventually(probe)


@dataclass
class Collector:
    """Runs the collector-config.yaml that users get."""

    folder: Path
    jaeger: Jaeger
    phoenix_url: str
    ports: list[int] = field(default_factory=lambda: free_ports(2))

    def __post_init__(self):
        self.http_url, self.grpc_url = (f"http://127.0.0.1:{port}" for port in self.ports)
        self.file = self.folder / "data/traces.jsonl"

    @property
    def variables(self):
        return {
            "COLLECTOR_HTTP_PORT": str(self.ports[0]),
            "COLLECTOR_GRPC_PORT": str(self.ports[1]),
            "COLLECTOR_DATA": str(self.file.parent),
            "JAEGER_ENDPOINT": self.jaeger.grpc_url.removeprefix("http://"),
            "PHOENIX_ENDPOINT": self.phoenix_url,
        }

    def running(self):
        command = [CACHE / "collector", "--config", HERE.parent.parent / "collector-config.yaml"]
        log = self.folder / "collector.log"
        return running(command, ready_url=self.http_url, log=log, variables=self.variables, any_answer=True)

    def span_ids(self):
        documents = (
            json.loads(line) for line in self.file.read_text().splitlines(True) if line.endswith("\n")
        )
        scopes = (
            scope for each in documents for group in each["resourceSpans"] for scope in group["scopeSpans"]
        )
        return {span["spanId"] for scope in scopes for span in scope["spans"]}
