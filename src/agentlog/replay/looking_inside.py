"""`replay --calls` and `probe`: replays that look inside the program's own code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple

import msgspec

from agentlog import settings
from agentlog.journal import calls, lookup, reader, store, suites
from agentlog.journal.recording import Recording, SessionLog
from agentlog.journal.writer import Journal, SessionWriter
from agentlog.replay import replay_report, runner
from agentlog.replay.outcome import Outcome
from agentlog.replay.placement import placement_of
from agentlog.replay.probe_request import checked_probe
from agentlog.replay.scope import scope_of
from agentlog.replay.script import ToolEntry
from agentlog.replay.watch import HIT, Hit, Watch
from agentlog.short_text import counted
from agentlog.views.calls import ends_within
from agentlog.views.context.plan import render_context
from agentlog_exporters.context_file import write_context

SLOWER_WHEN_TRACED = 3


class Options(NamedTuple):
    command: Sequence[str] = ()
    live_tools: Sequence[str] = ()
    allow_effects: bool = False
    timeout: float | None = None
    output: IO[bytes] | None = None


@dataclass(frozen=True, slots=True)
class Report:
    text: str
    remarks: list[str]
    """About the replay itself."""
    has_matched: bool


def add_calls(recording: Recording, options: Options, max_tokens: int) -> Report:
    """Replays with calls recorded, adds them to the session, and renders its context."""
    outcome, remarks, has_matched = _replay(recording, Watch(), options)
    replayed = outcome.recording.session.info.id
    if not has_matched:
        # They would pass for the calls of the recorded run.
        return Report(
            "", [*remarks, f"its calls were not added; see them with: agentlog calls {replayed}"], False
        )
    launch, info = lookup.find(settings.current().store, recording.session.info.id)
    tests = {log.info.task: log for log in recording.sessions.values() if log.info.is_test}
    journal = Journal(launch, settings.current().max_bytes)
    try:
        for log in outcome.recording.sessions.values():
            writer = SessionWriter(journal, _counterpart(log, outcome.recording, tests, recording).info)
            for record in log.calls:
                writer.write(msgspec.structs.replace(record, replay=replayed))
        # A replay of a whole suite also knows what its passing tests ran.
        covered = next((log.coverage() for log in outcome.recording.sessions.values() if log.calls), [])
        if any(record.passed for record in covered) and not calls.coverage_in(launch):
            for each in covered:
                SessionWriter(journal, info).write(each)
    finally:
        journal.close()
    if not journal.has_written:
        remarks.append(
            "no calls were recorded: none of the project's own code ran, or the program was killed"
        )
    elif answered := _answered_tools(outcome):
        remarks.append(f"{_answered(answered)}, so no call inside is recorded; --live-tool NAME runs one")
    if store.latest(settings.current().store) == launch:
        write_context(launch, settings.current().max_tokens)
    return Report(render_context(reader.read(launch, info.id), max_tokens), remarks, True)


def probe(
    recording: Recording,
    place: str,
    expressions: Sequence[str],
    condition: str | None,
    options: Options,
    max_tokens: int,
) -> Report:
    """Raises `Refusal` before anything runs if the place or an expression is not valid."""
    placement = placement_of(scope_of(recording).run)
    request = checked_probe(place, expressions, condition, placement.folder(placement.home))
    outcome, remarks, has_matched = _replay(recording, Watch(probe=request), options)
    lines, reached, matches = [], 0, 0
    for log in outcome.recording.sessions.values():
        hits = [msgspec.convert(fact.value, Hit) for fact in log.facts if fact.name == HIT]
        reached, matches = (
            reached + (hits[-1].number if hits else 0),
            matches + (hits[-1].matches if hits else 0),
        )
        process = {} if log.info.root else {"pid": log.info.pid}
        for hit in hits:
            found = {"values": hit.values, "errors": hit.errors}
            if not hit.is_end:
                lines.append(
                    {"hit": hit.number, "fn": hit.function, **process} | {k: v for k, v in found.items() if v}
                )
    heading = f"# {place} was reached {counted(reached, 'time')}"
    heading += f", and {matches} met the condition or made it raise" if condition and reached else ""
    if not reached and (answered := _answered_tools(outcome)):
        remarks.append(f"{_answered(answered)}; if the line is inside one, add --live-tool NAME")
    return Report(ends_within(heading, lines, matches, max_tokens, "--if narrows them"), remarks, has_matched)


def _replay(recording: Recording, watch: Watch, options: Options) -> tuple[Outcome, list[str], bool]:
    closed = recording.session.closed
    # A run that had to be stopped would otherwise never end.
    limit = closed.timeout * SLOWER_WHEN_TRACED if closed and closed.timeout else None
    outcome = runner.replay(
        recording,
        command=options.command,
        live_tools=options.live_tools,
        allow_effects=options.allow_effects,
        watch=watch,
        timeout=options.timeout or limit,
        output=options.output,
    )
    mismatch = _mismatch(outcome, was_stopped=bool(closed and closed.was_stopped))
    remarks = list(replay_report.findings(outcome))
    remarks += [f"the replay did not match the record: {mismatch}"] if mismatch else []
    return outcome, remarks, mismatch is None and outcome.divergence is None


def _mismatch(outcome: Outcome, *, was_stopped: bool) -> str | None:
    script, closed = outcome.plan.script, outcome.ending.closed
    if was_stopped or outcome.divergence:
        return None
    if closed.timeout:
        return f"it was stopped after {closed.timeout:g} s; raise --timeout"
    if script.crash is not None:
        return None if outcome.failed_again else f"the recorded {script.crash.type} did not happen again"
    if outcome.unused:
        return f"it did not make {counted(len(outcome.unused), 'recorded call')}"
    expected = script.exit_code or 0
    is_unknown = script.exit_code is None and script.test is None and not outcome.crashes
    return (
        None
        if is_unknown or closed.exit_code == expected
        else f"it exited with {closed.exit_code}, not {expected}"
    )


def _counterpart(
    log: SessionLog, replayed: Recording, tests: dict[str | None, SessionLog], original: Recording
) -> SessionLog:
    test = suites.enclosing_test(replayed, log)
    return tests.get(test.info.task, original.session) if test else original.session


def _answered_tools(outcome: Outcome) -> list[str]:
    names = (entry.name for entry in outcome.plan.script.calls if isinstance(entry, ToolEntry))
    return [name for name in dict.fromkeys(names) if name not in outcome.plan.live_tools]


def _answered(tools: list[str]) -> str:
    return f"the record answered {', '.join(tools[:5])}{' and more' if tools[5:] else ''}"
