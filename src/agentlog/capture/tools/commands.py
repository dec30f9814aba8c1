"""Which commands belong to a model's tool request, and their records.

Only those are recorded: a replay must not run them again, and nothing else stands in for them.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar

from agentlog import settings
from agentlog.capture import sessions, steps, switch
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.journal.records import Command
from agentlog.originals import time_ns
from agentlog.values import Value, capture, is_secret_name, redact_command, redact_text

UNNAMED = "command"
"""The tool's name where a model wrote the command in its text."""

interceptors: list[Callable[[Command, bool], Sequence[str] | None]] = []
"""Where replay steps in. Each is told whether the command is given a pipe to read, and may return
the arguments of a process to start instead, or raise."""

starting: ContextVar[str | None] = ContextVar("agentlog_starts_a_command", default=None)
"""The tool whose command is being started."""

is_server: ContextVar[bool] = ContextVar("agentlog_starts_a_server", default=False)
"""The process that is being started serves tools, whose calls are recorded one by one."""


def asked_for(args: list[str] | str) -> tuple[OpenSession, Command] | None:
    """The record to fill in, if a model's request is waiting for this command."""
    if not switch.on or settings.current().shapes_only or is_server.get():
        return None
    requests, around = recorder.state.tool_requests, steps.current()
    step = around
    while step is not None and (step.start.tag != "tool" or step.is_finished):
        step = step.parent
    if (step and step.is_answerable) or not (step or requests.any_waiting() or requests.latest_texts):
        return None
    safe = redact_text(args) if isinstance(args, str) else redact_command(args)
    command = Command(at=time_ns(), span=around.start.span if around else None, args=safe)
    if step is not None:
        fields = step.start.fields or {}
        command.tool, command.asked_by = step.start.name, fields.get("asked_by", "")
        return (sessions.current(), command) if command.asked_by else None
    waiting, texts = requests.unclaimed(), [*requests.latest_texts][::-1]
    quoting = (each for each in waiting if any(_is_in(text, safe) for text in _texts(each.call.arguments)))
    command.is_quoted = True
    if request := next(quoting, None):
        command.tool, command.asked_by = request.call.name, request.asked_by
    elif span := next((span for span, text in texts if _is_in(text, safe)), None):
        command.tool, command.asked_by = UNNAMED, span
    elif waiting:
        line = safe if isinstance(safe, str) else " ".join(safe)
        using = (
            each for each in waiting if any(text in line for text in _texts(each.call.arguments) if text)
        )
        request = next(using, waiting[0])
        command.tool, command.asked_by, command.is_quoted = request.call.name, request.asked_by, False
    else:
        return None
    return sessions.current(), command


def output_value(command: Command, output: bytes) -> Value:
    """One word from a command that names a secret is taken for that secret, as from `gh auth token`."""
    try:
        text: str | bytes = output.decode()
    except UnicodeDecodeError:
        text = output
    words = re.findall(r"\w+", command.args if isinstance(command.args, str) else " ".join(command.args))
    is_one_word = len(text.split(maxsplit=1)) == 1 and not command.is_quoted
    return capture(text, next(filter(is_secret_name, words), None) if is_one_word else None)


def _is_in(reply: str, args: list[str] | str) -> bool:
    """The whole command stands in the reply, or the script that a shell or an interpreter is given."""
    candidates = [args] if isinstance(args, str) else [" ".join(args), shlex.join(args)]
    if not isinstance(args, str) and args[-2:-1] in (["-c"], ["-lc"], ["-e"]):
        candidates.append(args[-1])
    found = [each.strip() for each in candidates if each.strip() and each.strip() in reply]
    return any(re.search(rf"(?<!\w){re.escape(each)}(?!\w)", reply) for each in found)


def _texts(data: object) -> Iterator[str]:
    if isinstance(data, str) and data:
        yield data
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _texts(item)
