"""Stops a replayed program before it reaches a model by a way that the recording cannot answer."""

from __future__ import annotations

import contextlib
import os
import re
import socket
import threading
from typing import Any

import msgspec

from agentlog import settings
from agentlog.capture import steps
from agentlog.capture.state.open_step import OpenStep
from agentlog.replay.playback.player import Player
from agentlog.replay.playback.tool_answers import ToolAnswers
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
CHANGES_FILES = frozenset(("open", "os.remove", "os.rename", "os.rmdir", "os.truncate", "sqlite3.connect"))
WATCHED = frozenset(("http.client.send", "socket.connect", "socket.sendto", *STARTS_PROCESS, *CHANGES_FILES))
EFFECTS = dict.fromkeys(CHANGES_FILES, "changed a file") | dict.fromkeys(STARTS_PROCESS, "started a process")

_REQUEST_LINE = re.compile(rb"POST ([^\s?]+)")
_WRITING = os.O_WRONLY | os.O_RDWR


class Guards:
    def __init__(self, player: Player, tools: ToolAnswers) -> None:
        self._player, self._tools = player, tools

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
        if event not in WATCHED or (event in CHANGES_FILES and not self._tools.has_trials):
            return
        if event == "http.client.send":
            line = _REQUEST_LINE.match(args[1]) if type(args[1]) is bytes else None
            if line and MODEL_ROUTE.search(path := line[1].decode(errors="replace")):
                self._stop(f"POST {path} is a request to a model's API that agentlog does not record")
        if event in CHANGES_FILES and not self._is_change(event, args):
            return
        step = steps.current()
        if (trial := self._tools.on_trial(step)) is not None:
            divergence, stack = trial
            reason = f"{divergence.reason}, and it would have {EFFECTS.get(event, 'used the network')}"
            self._player.stop(msgspec.structs.replace(divergence, reason=reason), stack)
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

    def _is_change(self, event: str, args: tuple[Any, ...]) -> bool:
        ours = (str(settings.current().store), str(self._player.shared.folder), os.devnull, ":memory:")
        is_read = event == "open" and (type(args[0]) is int or not args[2] & _WRITING)
        return not (is_read or "__pycache__" in str(args[0]) or str(args[0]).startswith(ours))

    def _stop(self, reason: str) -> None:
        if not self._player.is_live:
            self._player.stop(Divergence(reason=redact_text(reason)))
