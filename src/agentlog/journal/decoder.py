"""Decodes segments' lines into sessions and steps. Damage is skipped and reported, never fatal."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path

from agentlog.journal import calls, liveness, progress
from agentlog.journal.line_scan import UNDECODABLE, decode
from agentlog.journal.recording import SessionLog, Step
from agentlog.journal.records import (
    Calls,
    Closed,
    Command,
    End,
    Exchange,
    Fact,
    Failure,
    Input,
    Notice,
    Opened,
    Part,
    Progress,
    Request,
    SessionRecord,
    Start,
    Verdict,
    is_failure,
)
from agentlog.journal.segments import Segment

TORN = "an incomplete journal line was skipped"
NO_SESSION = "a record whose session is unreadable was skipped"
NO_START = "(start lost)"


class Assembly:
    def __init__(self, launch: Path, segments: Iterable[Segment]) -> None:
        self._launch = launch
        self._is_alive = functools.cache(functools.partial(liveness.is_alive, launch))
        self._coverage = functools.cache(functools.partial(calls.coverage_in, launch))
        # Asked before reading: a process found dead has by then written all that it ever will.
        for segment in segments:
            self._is_alive(segment.process)
        self.logs: dict[str, SessionLog] = {}
        self.nths: dict[str, set[int]] = {}
        """By session, which of its segments after the first were read."""
        self.firsts: set[str] = set()
        """The sessions whose first segment was read."""
        self._steps: list[Step] = []
        self._by_span: dict[str, Step] = {}
        self._namesakes: dict[tuple[str, str], Step] = {}
        """Steps whose span id is also that of one in another trace."""
        self._failures: dict[str, Failure] = {}
        self._progress: dict[str, Progress] = {}
        """Only a run that came in a bundle has these among its records."""
        self._notices: Counter[tuple[str, str]] = Counter()

    def add(self, segment: Segment, lines: Iterable[bytes]) -> None:
        parts: dict[int, Part] = {}
        starts: dict[str, Start] = {}
        logs = self.logs
        for line in lines:
            try:
                record = decode(line)
            except UNDECODABLE:
                if line.strip() and (line.endswith(b"\n") or not self._may_be_writing(segment)):
                    self._notices["", TORN] += 1
                continue
            if isinstance(record, Part):
                parts[record.id] = record
            elif isinstance(record, Opened):
                self._open(record, segment)
            elif not isinstance(record, SessionRecord):
                continue
            elif (log := logs.get(record.s)) is None:
                self._notices["", NO_SESSION] += 1
            else:
                record.s = ""  # Saves memory: every record repeats it.
                # Nearly all records are these two, and `match` is several times slower.
                if isinstance(record, Start):
                    starts[record.span] = record
                    self._step_of(log, record)
                elif isinstance(record, End):
                    self._end(log, record, starts.get(record.span))
                elif isinstance(record, (Request, Failure)):
                    start = starts.get(record.span)
                    step = self._step_of(log, start) if start else self._by_span.get(record.span)
                    self._add_to_step(record, step, parts)
                else:
                    self._add_to_session(record, log)

    def notices(self) -> Counter[str]:
        found: Counter[str] = Counter()
        for (_, text), count in self._notices.items():
            found[text] += count
        return found

    def linked_steps(self) -> list[Step]:
        for failure in self._failures.values():
            if failure.like and failure.like not in self._failures:
                failure.at = 0  # So that views prefer any failure like it that still has its values.
        steps, by_span = self._steps, self._by_span
        steps.sort(key=attrgetter("first.step"))
        steps.sort(key=attrgetter("first.at"))
        by_span |= {span: step for (_, span), step in self._namesakes.items()}
        for step in steps:
            parent = by_span.get(step.first.parent or step.session.info.parent_span or "")
            if parent and not step.first.parent and parent.end and parent.end.ended < step.first.at:
                parent = None  # A worker outlives the step that happened to start it.
            if parent is not None and not _descends_from(parent, step):
                step.parent = parent
            if step.end is None:
                span = step.first.span
                step.progress = self._progress.get(span) or progress.read(self._launch, span)
            elif step.end.failure:
                step.failure = self._failures.get(step.end.failure)
                if step.parent is not None and _is_server_side_of(step.parent, step):
                    step.parent.failure = step.failure
        return steps

    def _may_be_writing(self, segment: Segment) -> bool:
        """A living writer may be in the middle of its last line."""
        log = self.logs.get(segment.writer)
        return self._is_alive(log.info.process if log else segment.process)

    def _open(self, record: Opened, segment: Segment) -> None:
        info = record.info
        if info.id != record.s:
            return
        if info.id not in self.logs:
            self.logs[info.id] = SessionLog(info, self._is_alive(info.process))
        if record.nth:
            self.nths.setdefault(info.id, set()).add(record.nth)
        elif segment.process in ("", info.process):
            self.firsts.add(info.id)

    def _end(self, log: SessionLog, end: End, start: Start | None) -> None:
        if start and not end.trace:
            end.step, end.tag, end.name = start.step, start.tag, start.name
            end.trace, end.at, end.parent = start.trace, start.at, start.parent
        elif not end.trace and not end.name:
            end.name, end.at = NO_START, end.ended
        step = self._step_of(log, end)
        if step.end is None:
            step.end, end.trace, end.span = end, step.first.trace, step.first.span  # One copy is enough.

    def _step_of(self, log: SessionLog, record: Start | End) -> Step:
        """A step may start in one session and end in another."""
        step = self._by_span.get(record.span)
        if step is None:
            step = self._by_span[record.span] = Step(log, record)
        elif step.first.trace == record.trace or (step := self._namesakes.get((record.trace, record.span))):
            return step
        else:
            step = self._namesakes[record.trace, record.span] = Step(log, record)
        self._steps.append(step)
        return step

    def _add_to_step(self, record: Request | Failure, step: Step | None, parts: dict[int, Part]) -> None:
        if isinstance(record, Failure):
            known = self._failures.setdefault(record.id, record)
            if known.like and not record.like:  # A repeat that went on to end the process.
                known.error, known.at, known.like = record.error, record.at, None
            elif record.at > known.at and not record.like:  # It has gained notes.
                known.error = record.error
            if step:
                step.failure = known
        elif step and isinstance(record, Request):
            step.request, step.request_parts = record, parts

    def _add_to_session(self, record: SessionRecord, log: SessionLog) -> None:
        match record:
            # Clocks order the writers, so a plain end may be read after the supervisor's record of it.
            case Closed() if log.closed is None or record.exit_code is not None or is_failure(record):
                log.closed = record
            case Fact():
                log.facts.append(record)
            case Notice():
                key = log.info.id, record.text
                self._notices[key] = max(self._notices[key], record.count)
            case Progress():
                self._progress[record.span] = record
            case Input():
                log.input = record
            case Verdict():
                log.outcome = record
            case Command():
                log.commands.append(record)
            case Exchange():
                log.exchanges.append(record)
            case Calls():
                log.calls = [*(each for each in log.calls if each.replay == record.replay), record]
                log.coverage = self._coverage


def _is_server_side_of(client: Step, server: Step) -> bool:
    """One tool call, recorded in two processes. Only the server has the exception."""
    if client.failure is None or server.failure is None or client.failure.error.frames:
        return False
    is_same_tool = client.tag == server.tag == "tool" and client.name == server.name
    is_remote = client.session.info.process != server.session.info.process
    return is_same_tool and is_remote and bool(server.failure.error.frames)


def _descends_from(step: Step | None, ancestor: Step) -> bool:
    """Views walk up through parents, so a damaged journal must not give them a loop."""
    if step is not None and step.first.at < ancestor.first.at:
        return False
    while step is not None and step is not ancestor:
        step = step.parent
    return step is ancestor
