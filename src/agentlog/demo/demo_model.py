"""A stand-in for a model, on loopback. It speaks Chat Completions and follows one rule."""

from __future__ import annotations

import json
import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agentlog.wire import routes
from agentlog.wire.content_blocks import wording
from agentlog.wire.formats import read_request

URL_VARIABLE = "AGENTLOG_DEMO_URL"
"""With our prefix, a replay does not ask the user to set it."""
MAX_REQUEST_BYTES = 32_000_000

_LARGE_NUMBER = re.compile(r"(?<![.\d])\d\d")
_LIMIT = re.compile(
    r"\b(never|not|don.t|must|only|always|strictly|most|max|maximum|exceed\w*|above|over|higher|greater"
    r"|more than|between|within|range|limit\w*|cap|capped|clamp\w*|inclusive)\b|<=|≤|\[0, ?1\]",
    re.IGNORECASE,
)


def reply_to(prompt: str) -> str:
    """Scores 1.5 if the prompt has a large number, unless it insists on the limit."""
    if not _LARGE_NUMBER.search(prompt):
        return json.dumps({"score": 0.8})
    return json.dumps({"score": 1.0 if _LIMIT.search(prompt) else 1.5})


def new_key() -> str:
    """The stand-in takes any key; this one looks real, to show that it is redacted."""
    return f"sk-{secrets.token_hex(24)}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        body = self.rfile.read(min(int(length), MAX_REQUEST_BYTES)) if length.isdecimal() else b""
        found = routes.find(self.path)
        request = read_request(found.form.name if found else "", body)
        prompt = " ".join(wording(message.parts) for message in request.messages)
        if not prompt.strip():
            self._answer(400, {"error": {"type": "invalid_request_error", "message": "no message has text"}})
            return
        text = reply_to(prompt)
        message = {"role": "assistant", "content": text}
        reply = {
            "id": f"demo-{secrets.token_hex(4)}",
            "object": "chat.completion",
            "model": request.model,
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": len(prompt.split()), "completion_tokens": len(text.split())},
        }
        self._answer(200, reply)

    def _answer(self, status: int, data: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(data).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving() -> Iterator[str]:
    """Gives the server's base URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
