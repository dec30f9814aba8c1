"""A script is the part of a recording that a replay needs. It is plain data, and `make-test` saves one."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Status
from agentlog.journal.records import Conditions, Fork, Input, Raised, Session
from agentlog.moved_paths import moved_in_json
from agentlog.replay.watch import Watch
from agentlog.values import Value
from agentlog.wire.streams import Packed

FORMAT = 2

CallKind = Literal["wrapped", "framework", "command", "mcp"]


class Data(Struct, omit_defaults=True, kw_only=True):
    pass


class Refusal(JournalError):
    """The replay cannot begin; the message says why."""


class Entry(Data, tag_field="is", kw_only=True):
    step: int
    name: str
    session: str | None = None
    """Where the step is a child session's."""
    status: Status = "ok"
    ms: int = 0
    inside: list[str] = []
    """The wrapped tools that were running around it, innermost first."""
    after: int | None = None
    """The index of the call that overlapped this one and ended just before it."""
    message: str = ""
    """Of its exception."""
    lane: int = 0
    """The thread or task that made it, where an equal call came from another."""
    is_optional: bool = False
    """It is from the start-up of the process, and not from the test or request that is replayed."""
    task: tuple[str, str] | None = None
    """The agent and task that it is from, if that is not the one which a made test judges."""

    @property
    def label(self) -> str:
        return f"step {self.step}{f' of {self.session}' if self.session else ''} ({self.name})"

    @property
    def cancel_seconds(self) -> float:
        """How long the program gets to cancel a call that it cancelled in the recording."""
        return self.ms / 1000 + 5

    def is_due(self, live_tools: Collection[str]) -> bool:
        """Not one inside a skipped tool, nor one that may now be cancelled before it begins."""
        is_reached = all(name in live_tools for name in self.inside)
        return is_reached and self.status != "cancelled" and not self.is_optional


class ModelEntry(Entry, tag="model", kw_only=True):
    format: str
    request: dict[str, int | list[int]]
    """Each value, or each item of a list, as an index of the script's `parts`."""
    attempts: list[int | str] = []
    paced: list[int] = []
    headers: dict[str, str] = {}
    streamed: bool = False
    events: Packed | None = None
    deltas: list[int] = []
    """Where there are no `events`: the length of each piece of the reply's text."""
    is_left: bool = False
    has_raised: bool = False
    reply: Any = None


class ToolEntry(Entry, tag="tool", kw_only=True):
    kind: CallKind = "wrapped"
    args: dict[str, Any] = {}
    result: Any = None
    returned: Any = None
    returns: str | None = None
    """What a plain function gave back in place of its result, such as a coroutine."""
    raised: Raised | None = None
    complaint: str | None = None
    """The failure that a framework's tool reported in a result."""
    lacks: str | None = None
    """Why it cannot be answered."""
    is_reported: bool = False
    """It is known only from a span or a message."""


AnyEntry = ModelEntry | ToolEntry


class Place(Data):
    file: str
    function: str
    code: str = ""


class Crash(Data, kw_only=True):
    type: str
    message: str = ""
    how: str | None = None
    """Where it surfaced. None if it was handled."""
    places: list[Place] = []
    """The program's own frames, innermost first."""
    tool: str | None = None
    args: dict[str, Any] = {}
    """The tool call that it came from, if the program handled it."""

    @property
    def was_handled(self) -> bool:
        return self.how in (None, "logged")

    @property
    def headline(self) -> str:
        said = self.message.partition("\n")[0][:200]
        return f"{self.type}: {said}" if said else self.type


class JudgedTask(Data, kw_only=True):
    key: tuple[str, str]
    """Its agent and its name."""
    has_outcome: bool = False
    """It passes only by an outcome that says so."""
    failure: str | None = None
    """How it failed when it was recorded."""

    @property
    def name(self) -> str:
        return self.key[1] or self.key[0] or "the task"


class Script(Data, kw_only=True):
    format: int
    session: str
    redaction: int = 1
    """The version of the rules that redacted its calls."""
    recorded_on: date | None = None
    is_foreign: bool = False
    """It was recorded elsewhere."""
    is_from_spans: bool = False
    """Its model calls hold what was said, and not the requests as they were sent."""
    test: str | None = None
    """The node id of the one test that the command is to run."""
    test_generators: dict[str, dict[str, str]] = {}
    """As `generators`, at the start of each phase of that test."""
    request: Input | None = None
    http_status: int | None = None
    """The one web request that the app is to get, and how it was answered."""
    task: JudgedTask | None = None
    """The one task that a made test judges."""
    crash: Crash | None = None
    was_updated: bool = False
    """It is a made test's, and was recorded again after the fix."""
    fixed: Crash | None = None
    """Then: the failure that must not come back."""
    fixed_tools: list[str] = []
    """Then: the tools whose code the fix changed."""
    exit_code: int | None = None
    timeout: float | None = None
    """The limit in seconds, if the run was stopped for passing it."""
    tool_patterns: list[str] = []
    conditions: Conditions | None = None
    fingerprints: dict[str, list[str]] = {}
    """By the name of each wrapped tool, and of each that a framework ran."""
    unwrapped: list[str] = []
    """Tools that were recorded some other way, and so run like any other code."""
    off_wire: list[str] = []
    """Labels of the model calls that were only reported, and cannot be answered."""
    has_framework_models: bool = False
    """Some of those were outside any `llm_call` block."""
    parts: list[Any] = []
    calls: list[AnyEntry] = []
    """In the order they started."""
    generators: dict[str, str] = {}
    stdin: Value | None = None

    @property
    def alone(self) -> str | None:
        """The part of the run that is replayed, unless it is the whole."""
        if self.request is not None:
            return f"{self.request.method} {(self.request.url or '').partition('?')[0]}"
        return self.test

    @property
    def was_interrupted(self) -> bool:
        return self.timeout is not None or (self.crash is not None and self.crash.type == "KeyboardInterrupt")

    def request_of(self, entry: ModelEntry) -> dict[str, Any]:
        return {
            key: [self.parts[each] for each in held] if isinstance(held, list) else self.parts[held]
            for key, held in entry.request.items()
        }


class Plan(Data, kw_only=True):
    """A script, and how each process is to follow it."""

    script: Script
    python_path: list[str] = []
    live_tools: list[str] = []
    tried_tools: list[str] = []
    """These run too, but without their effects."""
    real_folders: list[str] = []
    """What is written in these needs no scratch copy."""
    allow_effects: bool = False
    """What is not answered from the record may write, post and start processes for real."""
    tries_fix: bool = False
    watch: Watch | None = None
    continues: bool = False
    """The program goes live at its first call that is not on record."""
    live_from: int | None = None
    """The index of the call at which the program goes live."""
    live_body: dict[str, Any] | None = None
    fork: Fork | None = None

    @property
    def may_go_live(self) -> bool:
        return self.continues or self.live_from is not None

    @property
    def running_tools(self) -> list[str]:
        return [*self.live_tools, *self.tried_tools]

    def label(self, info: Session) -> None:
        """Marks the new session as a replay or a fork."""
        info.fork = self.fork
        info.replay_of = None if self.may_go_live else self.script.session


def save(script: Script) -> str:
    """JSON with one call or message on each line, which suits a diff."""

    def shown(value: Any) -> str:
        if type(value) is list and value and any(type(item) is dict for item in value):
            return "[\n" + ",\n".join(f"    {_json(item)}" for item in value) + "\n  ]"
        return _json(value)

    fields = msgspec.to_builtins(script).items()
    return "{\n" + ",\n".join(f'  "{key}": {shown(value)}' for key, value in fields) + "\n}\n"


def load(path: Path) -> Script:
    try:
        data = msgspec.convert(json.loads(path.read_bytes()), dict[str, Any])
        if type(data.get("format")) is int and data["format"] > FORMAT:
            raise Refusal(f"{path} has format {data['format']}; upgrade agentlog to read it")
        script = msgspec.convert(data, Script)
        for entry in script.calls:
            if isinstance(entry, ModelEntry):
                script.request_of(entry)
    except (ValueError, msgspec.DecodeError, RecursionError, IndexError) as error:
        raise Refusal(f"{path} is not a recording that make-test wrote: {error}") from error
    return script


def relocated(script: Script, moves: Mapping[str, str]) -> Script:
    """With each folder that its texts name replaced by another. The first that fits counts."""
    return msgspec.json.decode(moved_in_json(_json(script), moves), type=Script) if moves else script


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
