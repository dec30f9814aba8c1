"""A scripted model on real HTTP, in every format that we record.

    def test_something(project, model):
        model.script(call("lookup", id="C-1"), "Found it.")
        project.launch("import openai; ...", **model.environment)
        assert model.requests[0].json["model"] == "gpt-4o-mini"

The path picks the format and the request says whether to stream, so one script serves every client.
A turn is a text, a `call(...)`, a `Say`, a `Fail`, a `Verbatim`, or a function from the `Received` request
to one of those. When the script runs out, `default` answers.
"""

import contextlib
import gzip
import json
import socket
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests import model_replies
from tests.model_replies import Call, Say

__all__ = ["Call", "Fail", "ModelServer", "Received", "Say", "Verbatim", "call"]


def call(name, /, **arguments):
    """A reply that asks for one tool. `Say(calls=[Call(...), ...])` asks for several."""
    return Say(calls=[Call(name, arguments)])


@dataclass
class Fail:
    """An HTTP error, which the SDKs retry at once where they retry at all. Status 0 hangs up instead."""

    status: int = 500
    message: str = "the server is unwell"


@dataclass
class Verbatim:
    body: bytes | str
    content_type: str = "application/json"
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, *turns, default="Hello from the model.", port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.default = default
        self.requests = []
        self.turns = deque(turns)
        self.lock = threading.Lock()
        self.stopping = threading.Event()

    @property
    def environment(self):
        """Variables that point both SDKs here."""
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_BASE": f"{self.url}/v1",  # What LlamaIndex and LiteLLM read.
            "ANTHROPIC_API_BASE": self.url,
            "OPENAI_API_KEY": "test-key",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "test-key",
            "NO_PROXY": "127.0.0.1",
        }

    def script(self, *turns):
        self.turns.extend(turns)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Received(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        with self.server.lock:
            self.server.requests.append(request)
            self.number = len(self.server.requests)
            turn = self.server.turns.popleft() if self.server.turns else self.server.default
        turn = turn(request) if callable(turn) else turn
        match Say(turn) if isinstance(turn, str) else turn:
            case Fail(status=0):
                self.hang_up()
            case Fail(status, message):
                error = {"type": "error", "error": {"type": "api_error", "message": message}}
                self.reply(Verbatim(json.dumps(error), status=status, headers={"retry-after-ms": "1"}))
            case Verbatim() as verbatim:
                self.reply(verbatim)
            case Say() as say:
                self.say(say, request)

    do_GET = do_POST

    def say(self, say, request):
        self.server.stopping.wait(say.delay)
        content_type, chunks, is_stream = model_replies.encode(say, request.path, request.json, self.number)
        headers = {"content-encoding": "gzip"} if say.gzip else {}
        if not is_stream or say.gzip:
            body = b"".join(chunks)
            return self.reply(Verbatim(gzip.compress(body) if say.gzip else body, content_type, 200, headers))
        self.begin(200, {"content-type": content_type, "transfer-encoding": "chunked"})
        for chunk in chunks:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            if say.pace:
                time.sleep(say.pace)
        if say.then == "stall":
            self.server.stopping.wait(60)
        return self.hang_up() if say.then in ("stall", "hang up") else self.wfile.write(b"0\r\n\r\n")

    def reply(self, verbatim):
        body = verbatim.body.encode() if isinstance(verbatim.body, str) else verbatim.body
        headers = {"content-type": verbatim.content_type, "content-length": len(body), **verbatim.headers}
        self.begin(verbatim.status, headers)
        self.wfile.write(body)

    def begin(self, status, headers):
        self.send_response_only(status)
        request_id = f"req_{self.number}"
        for name, value in {"x-request-id": request_id, "request-id": request_id, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def hang_up(self):
        self.close_connection = True
        with contextlib.suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
