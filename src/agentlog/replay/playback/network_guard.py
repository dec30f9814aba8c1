"""Stops a replayed program before it reaches a model by a way that the recording cannot answer."""

from __future__ import annotations

import contextlib
import re
import socket
import threading
from typing import Any

from agentlog.capture import steps
from agentlog.capture.state.open_step import OpenStep
from agentlog.replay.playback.player import Player
from agentlog.replay.shared_state import Divergence
from agentlog.values import redact_text

MODEL_ROUTE = re.compile(
    r"(/chat/completions|/v\d\w*/(messages|responses|embeddings|completions)|/model/[^/]+/(invoke|converse)[\w-]*"
    r"|:(stream)?(generateContent|rawPredict)|:(batch)?embedContents?)/?$",
    re.IGNORECASE,
)
# Other servers have these routes too, so here the body must name a model.
POSSIBLE_MODEL_ROUTE = re.compile(
    r"/(chat|generate|embed|embeddings|completions?|messages|responses|rerank)/?$"
)

STARTS_PROCESS = frozenset(("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"))
WATCHED = frozenset(("http.client.send", "socket.connect", *STARTS_PROCESS))

_REQUEST_LINE = re.compile(rb"POST ([^\s?]+)")


class Guards:
    def __init__(self, player: Player) -> None:
        self._player = player

    def on_request(self, request: Any, is_from_sdk: bool) -> None:
        """For httpx."""
        path, body = request.url.path, b""
        with contextlib.suppress(RuntimeError):  # It is a stream.
            body = request.content
        names_model = POSSIBLE_MODEL_ROUTE.search(path) and b'"model"' in body
        if is_from_sdk or (request.method == "POST" and (MODEL_ROUTE.search(path) or names_model)):
            self._stop(f"{request.method} {path} is a request to a model's API that agentlog does not record")
        elif self._player.shared.reported("redacted") and (
            b"<redacted:" in body
            or "<redacted:" in " ".join((path, *request.headers.values(), *request.url.params.values()))
        ):
            self._stop(f"{request.method} {path} needs a value that was redacted in the recording")

    def on_audit_event(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in WATCHED:
            return
        if event == "http.client.send":
            line = _REQUEST_LINE.match(args[1]) if type(args[1]) is bytes else None
            if line and MODEL_ROUTE.search(path := line[1].decode(errors="replace")):
                self._stop(f"POST {path} is a request to a model's API that agentlog does not record")
        step = steps.current()
        is_connection = event == "socket.connect" and args[0].family != socket.AF_UNIX
        is_export = threading.current_thread().name.lower().startswith(("agentlog", "otel"))
        if (is_connection or event in STARTS_PROCESS) and not is_export:
            self._check_off_wire(step, is_connection)

    def _check_off_wire(self, step: OpenStep | None, is_connection: bool) -> None:
        if step is not None and step.start.tag == "llm" and not step.is_on_wire:
            self._stop(
                f"the call to {step.start.name} was not recorded over HTTP, so its reply cannot be replayed"
            )
        elif (
            is_connection and self._player.script.has_framework_models and not self._player.tools_around(step)
        ):
            self._stop("the program opened a connection, which may be to a model that cannot be replayed")

    def _stop(self, reason: str) -> None:
        if not self._player.is_live:
            self._player.stop(Divergence(reason=redact_text(reason)))
