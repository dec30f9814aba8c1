"""The command that replays one web request."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence

from agentlog.journal.recording import SessionLog
from agentlog.journal.records import Input
from agentlog.replay.script import Refusal
from agentlog_instrumentors.hosts.web_apps import SERVERS
from agentlog_instrumentors.hosts.web_inputs import MAX_BODY_BYTES

MODULE = "agentlog.replay.request"
GIVE_APP = f"name the app after --, as in: python -m {MODULE} MODULE:NAME"

_APP = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_][\w.]*(\(.*\))?")


def recorded_input(request: SessionLog) -> Input:
    found, name = request.input, f"{request.info.id} ({request.info.task})"
    if found is None:
        raise Refusal(
            f"{name} was not kept: it is a WebSocket, had not ended, or was recorded by an earlier release"
        )
    if found.left_out:
        why = f"is over the limit of {MAX_BODY_BYTES:,}" if found.left_out > MAX_BODY_BYTES else "is not text"
        raise Refusal(f"the body of {name} was not kept: it has {found.left_out:,} bytes, and {why}")
    return found


def is_server(command: Sequence[str]) -> bool:
    """It names a server and an app, as `uvicorn svc:app` does."""
    return any(os.path.basename(word).startswith(SERVERS) for word in command[1:3]) and bool(_app_in(command))


def command_for(request: Input, command: Sequence[str]) -> list[str]:
    """`command` started the process that got the request."""
    python, *words = command
    module, _, name = (request.app or "").partition(":")
    script = next((at for at, word in enumerate(words[:2]) if word.endswith(".py")), None)
    if words[:2] == ["-m", MODULE]:
        return list(command)
    if is_server(command):
        target = _app_in(command)[:1]  # With any middleware that is around the framework's own app.
    elif request.app and module != "__main__":
        target = [request.app]
    elif script is not None and request.is_served:
        target = words[script:]
    elif request.app and script is not None:
        target = [f"{os.path.basename(words[script]).removesuffix('.py')}:{name}"]
    elif request.app and words[:1] == ["-m"]:
        target = [f"{words[1]}:{name}"]
    else:
        raise Refusal(f"the record does not say where the app comes from; {GIVE_APP}")
    return [python, "-m", MODULE, *target]


def from_given(command: Sequence[str]) -> list[str]:
    """A command that the user gave, which may be the server's."""
    if MODULE in command:
        return list(command)
    if apps := _app_in(command):
        return [sys.executable, "-m", MODULE, apps[0]]
    if command[1:] and command[1].endswith(".py"):
        return [command[0], "-m", MODULE, *command[1:]]
    raise Refusal(f"a request is replayed with no server; {GIVE_APP}")


def _app_in(command: Sequence[str]) -> list[str]:
    return [word for word in command if _APP.fullmatch(word) and not word.startswith(("unix:", "python:"))]
