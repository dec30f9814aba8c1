"""Decodes segments' lines into sessions and steps. Damage is skipped and reported, never fatal."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import lt
from pathlib import Path

from agentlog.journal import calls, liveness, progress
from agentlog.journal.lazy_values import LazyEnd, LazyStart, batches
from agentlog.journal.notices import NO_SESSION, TORN
from agentlog.journal.recording import SessionLog, Step
from agentlog.journal.records import (
    COMMAND_FACT,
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
    Record,
    Request,
    SessionRecord,
    Start,
    Verdict,
    is_failure,
)
from agentlog.journal.segments import Segment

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

    def add(self, segment: Segment, data: bytes) -> None:
        parts: dict[int, Part] = {}
        namesakes: dict[str, Step] = {}
        logs, by_span, steps = self.logs, self._by_span, self._steps
        # Nearly all records are a start or an end, so the usual case of each makes no call.
        for record in chain.from_iterable(self._undamaged(segment, data)):
            if type(record) is LazyStart and (log := logs.get(record.s)):
                record.s = ""  # Saves memory: every record repeats it.
                if by_span.setdefault(record.span, step := Step(log, record)) is step:
                    steps.append(step)
                else:
                    namesakes[record.span] = self._step_of(log, record)
            elif type(record) is LazyEnd and not record.trace and (known := by_span.get(record.span)):
                step = namesakes.get(record.span, known) if namesakes else known
                if step.end is None:
                    start, step.end = step.first, record
                    record.s, record.tag, record.name = "", start.tag, start.name
                    record.step, record.trace, record.span = start.step, start.trace, start.span
                    record.at, record.parent = start.at, start.parent
            elif type(record) is LazyEnd and (log := logs.get(record.s)):
                record.s = ""
                self._end_alone(log, record)
            elif isinstance(record, Part):
                parts[record.id] = record
            elif isinstance(record, Opened):
                self._open(record, segment)
            elif not isinstance(record, SessionRecord):
                continue
            elif (log := logs.get(record.s)) is None:
                self._notices["", NO_SESSION] += 1
            elif isinstance(record, (Request, Failure)):
                self._add_to_step(record, namesakes.get(record.span) or by_span.get(record.span), parts)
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
        times = [step.first.at for step in steps]
        if not all(map(lt, times, times[1:])):
            steps.sort(key=lambda step: step.first.step)
            steps.sort(key=lambda step: step.first.at)
        by_span |= {span: step for (_, span), step in self._namesakes.items()}
        for step in steps:
            span = step.first.parent or step.session.info.parent_span
            if span and (parent := by_span.get(span) or self._by_other_span.get(span)):
                # A worker outlives the step that happened to start it.
                is_past = not step.first.parent and parent.end and parent.end.ended < step.first.at
                if not (is_past or _descends_from(parent, step)):
                    step.parent = parent
            if step.end is None:
                span = step.first.span
                step.progress = self._progress.get(span) or progress.read(self._launch, span)
            elif step.end.failure:
                step.failure = self._failures.get(step.end.failure)
                if (client := step.parent) and _is_server_side_of(client, step) and self._only_relays(client):
                    client.failure = step.failure
        return steps

    @functools.cached_property
    def _by_other_span(self) -> dict[str, Step]:
        return {span: step for step in self._steps if step.end for span in step.end.other_spans}

    def _only_relays(self, client: Step) -> bool:
        """Its failure is a result, or a library's exception for that result, which went no further."""
        if (failure := client.failure) is None or not failure.error.frames:
            return failure is not None
        return not (failure.error.frames[0].own or failure.like) and self._steps_ended_by[failure.id] == 1

    @functools.cached_property
    def _steps_ended_by(self) -> Counter[str | None]:
        return Counter(step.end.failure for step in self._steps if step.end)

    def _undamaged(self, segment: Segment, data: bytes) -> Iterator[list[Record]]:
        for batch in batches(data):
            if isinstance(batch, list):
                yield batch
            elif batch.strip() and (batch.endswith(b"\n") or not self._may_be_writing(segment)):
                self._notices["", TORN] += 1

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

    def _end_alone(self, log: SessionLog, end: End) -> None:
        """Its start is in another segment, is lost, or was never written."""
        if not end.trace and not end.name:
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
            elif record.at > known.at and not record.like:  # It has gained notes or frames.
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
            case Fact() if record.name == COMMAND_FACT and type(record.value) is list:
                log.info.command = list(map(str, record.value))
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
    """One tool call, recorded on both sides. Only the server has the exception."""
    is_same_tool = client.tag == server.tag == "tool" and client.name == server.name
    return is_same_tool and bool(server.failure and server.failure.error.frames)


def _descends_from(step: Step | None, ancestor: Step) -> bool:
    """Views walk up through parents, so a damaged journal must not give them a loop."""
    if step is not None and step.first.at < ancestor.first.at:
        return False
    while step is not None and step is not ancestor:
        step = step.parent
    return step is ancestor
