"""Turns the recorded calls that are not a model's into a script's entries: tools, commands, MCP requests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from agentlog.analysis.step_tree import lineage
from agentlog.capture.crashes.storms import ANOTHERS_MESSAGE
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Command, End, Exchange, Start
from agentlog.replay import harmless_commands
from agentlog.replay.call_index import MARKER, arguments_of
from agentlog.replay.script import ToolEntry
from agentlog.values import Value
from agentlog.wire.loose import mapping, string

MCP_CALL = "tools/call"
# Their exceptions pause a run, and the framework must see the tool get as far again.
_PAUSING = ("langgraph.errors:GraphBubbleUp", "workflows.")
_TEMPORARY_NAME = re.compile(r"(?:/[^\s'\"]*/)?\btmp[a-z0-9_]{8}(?![a-z0-9_])")


class ToolEntries:
    def __init__(self, recording: Recording) -> None:
        facts = list(map(mapping, recording.facts("tool")))
        self._wrapped = {fact.get("name") for fact in facts if not fact.get("framework")}
        self._of_frameworks = {fact.get("name") for fact in facts if fact.get("framework")}
        self._raised = {
            step.failure.id: raised
            for step in recording.steps
            if step.failure and step.end and (raised := (step.end.function or step.end).raised)
        }
        self.unlisted: dict[Step, ToolEntry] = dict(_unlisted(recording))
        """Commands and MCP requests are not steps of the recording, so each gets one here."""
        self._commands = [pair for pair in self.unlisted.items() if pair[1].kind == "command"]
        self._of_servers = {entry.name for entry in self.unlisted.values() if entry.kind == "mcp"}
        self._of_servers -= self._wrapped | self._of_frameworks

    def is_answerable(self, step: Step) -> bool:
        if step.tag != "tool" or step.fields.get("block") or step.fields.get("inferred"):
            return False
        has_function = step.end.function is not None if step.end else step.name in self._of_frameworks
        return has_function or step.name in self._wrapped

    def calls_around(self, step: Step) -> list[str]:
        """The command whose traced process took the step, or the MCP request that a server took it for."""
        if step in self.unlisted or not self.unlisted:
            return []
        info = step.session.info
        around = [
            entry.name
            for command, entry in self._commands
            if command.session.info.id == info.parent and command.session.info.pid != info.pid
            if command.end and command.started < info.started < command.end.ended
        ]
        return around[:1] + [each.name for each in lineage(step.parent) if each.name in self._of_servers][:1]

    def entry_of(self, step: Step) -> ToolEntry:
        entry = ToolEntry(step=step.number, name=step.name, args=arguments_of(step.args), status=step.status)
        if (end := step.end) is None:
            return entry
        ending = end.function or end
        entry.kind = "framework" if end.function else "wrapped"
        entry.status, entry.raised = ending.status, ending.raised
        entry.returns = step.fields.get("returns")
        if failure := step.failure:
            is_its_own = failure.id == end.failure  # A client's step may show its server's.
            is_its_message = is_its_own and not failure.error.message.endswith(ANOTHERS_MESSAGE)
            if failure.like and is_its_message:
                entry.raised = entry.raised or self._raised.get(failure.like)
            is_its_type = entry.raised and entry.raised.classes[0].endswith(failure.error.type)
            entry.message = failure.error.message if is_its_message and is_its_type else ""
            if end.function and entry.status == "ok" and end.failure == end.span:
                entry.complaint = failure.error.message
        if entry.status == "error" and entry.raised is None and (end.function or failure):
            entry.lacks = "its exception repeated so often that its details were not stored"
        elif (
            end.function and entry.raised and any(kind.startswith(_PAUSING) for kind in entry.raised.classes)
        ):
            entry.lacks = "it paused the run"
        elif not (end.function and entry.raised):
            result = ending.result or end.result
            entry.lacks = _lack(result, "result") or _lack(end.returned, "result")
            if entry.lacks is None:
                entry.result, entry.returned = result and result.data, end.returned and end.returned.data
        return entry


def command_arguments(args: list[str] | str) -> dict[str, Any]:
    """Without what differs between two runs of one command: temporary names, and the way to Python."""
    if isinstance(args, str):
        return {"command": _TEMPORARY_NAME.sub("<temporary>", args)}
    program = "python" if harmless_commands.is_python(args[0]) else args[0]
    return {"command": [_TEMPORARY_NAME.sub("<temporary>", word) for word in (program, *args[1:])]}


def _unlisted(recording: Recording) -> Iterator[tuple[Step, ToolEntry]]:
    logs = [log for log in recording.sessions.values() if log.commands or log.exchanges]
    by_span = {step.first.span: step for step in recording.steps} if logs else {}
    answered = {step.fields.get("asked_by") for step in by_span.values() if step.tag == "tool"}
    for log in logs:
        for command in log.commands:
            # After a request that got no result, the program's own scripts are no tools, and run guarded.
            is_python = not isinstance(command.args, str) and harmless_commands.is_python(command.args[0])
            is_tool = command.is_quoted or command.asked_by in answered or not is_python
            if is_tool and (asker := by_span.get(command.asked_by)):
                entry = _command_entry(command, asker.number)
                yield _step(log, command, entry, by_span), entry
        for exchange in log.exchanges:
            later = (step for step in recording.steps if step.session is log and step.started >= exchange.at)
            entry = _exchange_entry(exchange, next((step.number for step in later), 0))
            yield _step(log, exchange, entry, by_span), entry


def _command_entry(command: Command, number: int) -> ToolEntry:
    outputs = {"stdout": command.stdout, "stderr": command.stderr}
    entry = ToolEntry(step=number, name=command.tool, kind="command", args=command_arguments(command.args))
    entry.raised = command.raised
    entry.lacks = _lack(command.stdout, "output") or _lack(command.stderr, "output")
    if entry.lacks is None:
        entry.result = {name: value.data for name, value in outputs.items() if value}
        entry.result |= {"exit_code": command.exit_code} | (
            {"timeout": command.timeout} if command.timeout else {}
        )
        if command.timeout or command.exit_code is None or command.exit_code < 0:
            entry.result["seconds"] = round((command.ended - command.at) / 1e9, 1)
    return entry


def _exchange_entry(exchange: Exchange, number: int) -> ToolEntry:
    entry = ToolEntry(step=number, name=exchange.name, kind="mcp", args=arguments_of(exchange.args))
    entry.status, entry.raised, entry.lacks = (
        exchange.status,
        exchange.raised,
        _lack(exchange.result, "result"),
    )
    entry.result = exchange.result.data if exchange.result and not entry.lacks else None
    entry.is_optional = exchange.method != MCP_CALL
    return entry


def _step(log: SessionLog, record: Command | Exchange, entry: ToolEntry, by_span: dict[str, Step]) -> Step:
    start = Start(step=entry.step, tag="tool", name=entry.name, trace="", span="", at=record.at)
    end = End(tag="tool", name=entry.name, span="", ended=record.ended, status="ok")
    return Step(log, start, end, by_span.get(record.span or ""))


def _lack(value: Value | None, what: str) -> str | None:
    if value is None:
        return None
    if value.is_cut:
        return f"its {what} ({value.d.get('t')}) was too large, and was cut"
    if value.kept == "opaque":
        return f"its {what} ({value.d.get('t')}) is opaque: too large, or not plain data"
    is_secret = value.kept == "redacted" and MARKER.fullmatch(string(value.data))
    return f"its {what} is a secret, and was redacted" if is_secret else None
