"""A session and its children as read back: what every view takes as input."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import Struct

from agentlog.journal import parts
from agentlog.journal.notices import OF_DAMAGE
from agentlog.journal.records import (
    Answer,
    Calls,
    Closed,
    Command,
    Coverage,
    End,
    Exchange,
    Fact,
    Failure,
    Input,
    Part,
    Progress,
    Request,
    Session,
    Start,
    StepRecord,
    Tag,
    Verdict,
)
from agentlog.values import Value

Status = Literal["ok", "error", "cancelled", "running", "incomplete"]

EXIT_FACT = "exit"
"""The `code` of the `SystemExit` that ended a process, where it was raised (`at`), and its `message`."""


@dataclass(slots=True, eq=False)
class SessionLog:
    """One session's own records, apart from its steps."""

    info: Session
    alive: bool
    closed: Closed | None = None
    facts: list[Fact] = field(default_factory=list)
    input: Input | None = None
    outcome: Verdict | None = None
    commands: list[Command] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    calls: list[Calls] = field(default_factory=list)
    coverage: Callable[[], list[Coverage]] = list
    """Where there are calls: reads what all the tests of the run covered."""
    command: list[str] = field(default_factory=list)
    """That started its process. Only the process's outermost session has it in `info`."""

    @property
    def was_stopped(self) -> bool:
        return self.closed is not None and self.closed.was_stopped


class Step(Struct, eq=False):
    session: SessionLog
    first: StepRecord
    """The start, or the end where there is no start."""
    end: End | None = None
    parent: Step | None = None
    request: Request | None = None
    request_parts: Mapping[int, Part] | None = None
    failure: Failure | None = None
    """The exception that ended this step or was recorded on it. Steps that it crossed share the object."""
    progress: Progress | None = None
    """Only while it has no end."""

    @property
    def number(self) -> int:
        return self.first.step

    @property
    def tag(self) -> Tag:
        return (self.end or self.first).tag

    @property
    def name(self) -> str:
        return (self.end or self.first).name

    @property
    def started(self) -> int:
        return self.first.at

    @property
    def lane(self) -> int:
        return self.first.lane if isinstance(self.first, Start) else 0

    @property
    def status(self) -> Status:
        if self.end:
            return self.end.status
        return "running" if self.session.alive else "incomplete"

    @property
    def ms(self) -> float | None:
        held = self.answer.held_ms if self.answer else 0
        return round((self.end.ended - self.first.at) / 1e6 - held, 3) if self.end else None

    @property
    def args(self) -> dict[str, Value]:
        return (self.end and self.end.args) or self.first.args or {}

    @property
    def fields(self) -> dict[str, Any]:
        return {**(self.first.fields or {}), **((self.end and self.end.fields) or {})}

    @property
    def is_a_traced_function(self) -> bool:
        """Another library's span has attributes, where ours have at most the mark of a method's object."""
        return self.tag == "span" and self.fields.keys() <= {"object"}

    @property
    def result(self) -> Value | None:
        return self.end.result if self.end else None

    @property
    def answer(self) -> Answer | None:
        return self.end.answer if self.end else None

    @property
    def printed(self) -> dict[str, str]:
        """By stream. Of a step that has not ended, what it has printed so far."""
        held = self.end or self.progress
        streams = (("stdout", held.stdout), ("stderr", held.stderr)) if held else ()
        return {name: text for name, text in streams if text}

    @property
    def reply_so_far(self) -> str:
        return self.progress.text if self.progress else ""

    def request_body(self) -> bytes | None:
        """The JSON that a model call sent, or None where it was not recorded or a part of it was lost."""
        if self.request is None:
            return None
        try:
            return parts.rebuild(self.request, self.request_parts or {})
        except KeyError:
            return None


@dataclass(slots=True, eq=False)
class Recording:
    session: SessionLog
    """The session that was asked for."""
    sessions: dict[str, SessionLog]
    """That one and its descendants, oldest first."""
    steps: list[Step]
    """In the order they started."""
    notices: dict[str, int]
    """What agentlog has to say about itself or about damage to the journal, with counts."""
    dropped: bool = False
    """Older steps are gone from the store, so this is not the whole run."""
    unread: bool = False
    """Only an excerpt was read."""
    steps_outside: Callable[[], list[Step]] = list
    """Reads the steps that the rest of the run took before this session's last one."""
    resumes: Callable[[], dict[str, str]] = dict
    """Finds, for each thread that it resumed, the session that it took over from."""
    whole_run: Callable[[], Recording | None] = lambda: None
    """Reads the run that this session is a part of."""
    later_runs: Callable[[], Iterable[Recording]] = list
    """Reads those of the store's few newest runs that came after this one in its folder. No replays."""

    @property
    def is_cut(self) -> bool:
        return self.dropped or self.unread or any(log.info.missing_steps for log in self.sessions.values())

    @property
    def damage(self) -> list[str]:
        return [text for text in self.notices if text in OF_DAMAGE]

    @property
    def is_partial(self) -> bool:
        return self.is_cut or bool(self.damage)

    def facts(self, name: str) -> list[Any]:
        return [fact.value for log in self.sessions.values() for fact in log.facts if fact.name == name]

    def unmatched_tool_patterns(self) -> list[str]:
        if self.is_partial:
            return []
        matched = self.facts("matched")
        return [pattern for pattern in self.session.info.tool_patterns if pattern not in matched]
