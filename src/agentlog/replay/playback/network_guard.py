"""Stops a replayed program before it reaches a model by a way that the recording cannot answer."""

from __future__ import annotations

import re
import socket
from typing import Any
from urllib.parse import unquote, urlsplit

from agentlog.capture import steps
from agentlog.capture.models.interception import OtherRequest
from agentlog.capture.state.open_step import OpenStep
from agentlog.replay.playback.effects import connections, processes
from agentlog.replay.playback.player import Player
from agentlog.replay.shared_state import Divergence
from agentlog.values import redact_text
from agentlog.wire import routes

WATCHED = frozenset(("http.client.send", "socket.connect", *processes.STARTS))

_REQUEST_LINE = re.compile(rb"POST ([^\s?]+)")


class Guards:
    def __init__(self, player: Player) -> None:
        self._player = player

    def on_request(self, request: OtherRequest) -> None:
        path = urlsplit(request.url).path
        if request.is_for_model:
            self._stop(f"{request.method} {path} is a request to a model's API that agentlog does not record")
        elif self._player.shared.reported("redacted") and (
            b"<redacted:" in request.body
            or "<redacted:" in " ".join((unquote(request.url), *request.headers.values()))
        ):
            self._stop(f"{request.method} {path} needs a value that was redacted in the recording")

    def on_audit_event(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in WATCHED:
            return
        if event == "http.client.send":
            line = _REQUEST_LINE.match(args[1]) if type(args[1]) is bytes else None
            if line and routes.looks_like_model_call(path := line[1].decode(errors="replace"), None):
                self._stop(f"POST {path} is a request to a model's API that agentlog does not record")
        step = steps.current()
        is_connection = event == "socket.connect" and args[0].family != socket.AF_UNIX
        if (is_connection or event in processes.STARTS) and not connections.is_export_thread():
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
