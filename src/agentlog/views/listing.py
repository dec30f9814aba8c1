"""Sessions and steps as rows."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.actions import arguments, data_of
from agentlog.analysis.checks.call_checks import CODE_ARGUMENTS
from agentlog.analysis.errors import core_error, gist
from agentlog.journal import results, suites
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import is_failure
from agentlog.short_text import clip, clip_middle, compact
from agentlog.views.brevity import brief_data
from agentlog.views.cost import cost_of, lacks_usage, tokens_in, tokens_out
from agentlog.views.lineage import ancestry
from agentlog.wire.loose import mapping

Row = dict[str, Any]

SUMMARY_CHARS = 80
OUTCOME_CHARS = 400
_COMMANDS = (*CODE_ARGUMENTS, "argv")
_EXIT_CODES = ("returncode", "return_code", "exit_code", "exitCode")


def step_row(step: Step, recording: Recording) -> Row:
    row: Row = {"step": step.number}
    if step.session is not recording.session:
        row["session"] = step.session.info.id
    row |= {"tag": step.tag, "name": step.name, "status": step.status, "ms": step.ms}
    row["parent"] = step.parent.number if step.parent else None
    if step.parent and step.parent.session is not step.session:
        row["parent_session"] = step.parent.session.info.id
    if step.tag == "llm":
        cost = cost_of(step)
        row |= {"tokens_in": tokens_in(step), "tokens_out": tokens_out(step), "cost_usd": cost.usd}
        if cost.unpriced:
            row["unpriced"] = cost.unpriced
    if step.failure:
        row["err"], row["err_msg"] = gist(core_error(step.failure.error))
    return row


def outline_row(step: Step, recording: Recording) -> Row:
    """With the start of what the step was given and gave, which tells like calls apart."""
    result = _output(data_of(step.result)) if step.result else None
    if step.answer:
        result = exchanges.reply_text(step) or ", ".join(
            f"{call.get('name')}()" for call in step.answer.tool_calls
        )
    elif result is None:
        result = next(iter(step.printed.values()), step.reply_so_far or None)
    summaries = {"given": _given(step), "gave": "" if result is None else _text(result)}
    return step_row(step, recording) | {
        key: clip(text, SUMMARY_CHARS) for key, text in summaries.items() if text
    }


def _given(step: Step) -> str:
    """A command comes first, with its end, since many start with the same `cd`."""
    args = arguments(step)
    actions = (one for one in map(mapping, args.values()) if not one.keys().isdisjoint(_COMMANDS))
    args = next(actions, args) if len(args) == 1 else args
    is_bare = len(args) == 1 and step.tag == "tool"
    said = {name: _text(data) if is_bare else f"{name}={_text(data)}" for name, data in args.items()}
    commands = [clip_middle(said.pop(name), SUMMARY_CHARS - 1) for name in _COMMANDS if name in said]
    return " ".join([*commands, *said.values()])


def _output(result: Any) -> Any:
    """Of a finished process, what it printed, since the rest repeats the command."""
    process = mapping(mapping(result).get("v", result))
    process = mapping(process.get("metadata")) | process
    if not (codes := [process[key] for key in _EXIT_CODES if key in process]):
        return result
    said = (f"exit {codes[0]}:" if codes[0] else "", *map(process.get, ("stdout", "stderr", "output")))
    return " ".join(map(_text, filter(None, said))) if {"stdout", "output"} & process.keys() else result


def session_rows(recording: Recording) -> list[Row]:
    """The session and then its descendants; the figures of each take in its own children."""
    steps, flaky = results.steps_within(recording), results.flaky_sessions(recording)
    return [
        _session_row(recording, log, steps[name]) | ({"flaky": True} if name in flaky else {})
        for name, log in recording.sessions.items()
    ]


def failed_rows(recordings: Iterable[Recording]) -> Iterator[Row]:
    """The newest run's first. A run is not among them merely because one of its tasks is."""
    for recording in recordings:
        if failed := results.failed_sessions(recording):
            yield from (row for row in session_rows(recording) if row["id"] in failed)


def newest_rows(recordings: Iterable[Recording], limit: int) -> list[Row]:
    """Each run's own row, and as many of the newest children as the limit leaves room for."""
    runs = []
    for recording in recordings:
        run, *children = session_rows(recording)
        runs.append(
            [{**row, "partial": True} if recording.unread else row for row in (run, *children[-limit:])]
        )
    rows, room = [], limit - len(runs)
    for run, *children in runs:
        shown = children[-room:] if room > 0 else []
        rows += [run, *shown]
        room -= len(shown)
    return rows


def damage(recording: Recording) -> list[str]:
    """What a reader must know before it trusts that these are all the steps."""
    return [f"the journal of {recording.session.info.id} is damaged: {text}" for text in recording.damage]


def run_status(recording: Recording) -> str:
    return _status(recording, recording.session, recording.steps)


def _status(recording: Recording, log: SessionLog, steps: list[Step]) -> str:
    """`error` where the run ended badly, `failures` where it only met some on the way."""
    closed = log.closed
    has_crashed = results.last_crash(log, steps) is not None
    has_crashed |= any(step.session is log and results.broke_its_answer(step) for step in steps)
    if has_crashed or (closed and is_failure(closed)) or _has_failed_outcome(log):
        return "error"
    if log.info.is_test and closed:
        return "ok" if suites.has_passed(log) else "error"
    if closed is None and log.alive:
        return "running"
    if closed is None and (log.info.root or any(step.status == "incomplete" for step in steps)):
        return "incomplete"
    has_errors = any(step.status == "error" and not suites.was_expected(recording, step) for step in steps)
    return "failures" if has_errors or any(_has_failed_outcome(step.session) for step in steps) else "ok"


def _has_failed_outcome(log: SessionLog) -> bool:
    return log.outcome is not None and not log.outcome.passed


def timestamp(nanoseconds: int) -> str:
    return datetime.fromtimestamp(nanoseconds / 1e9, UTC).isoformat(timespec="milliseconds")


def _text(data: Any) -> str:
    return " ".join(data[: 10 * SUMMARY_CHARS].split()) if type(data) is str else compact(data)


def _session_row(recording: Recording, log: SessionLog, steps: list[Step]) -> Row:
    info = log.info
    usages = [step.answer.usage for step in steps if step.tag == "llm" and step.answer and step.answer.usage]
    return {
        "id": info.id,
        "parent": info.parent,
        "started": timestamp(info.started),
        "status": _status(recording, log, steps),
        "steps": len(steps),
        "errors": len({step.failure.id for step in steps if step.failure}),
        "tokens": sum((usage.input or 0) + (usage.output or 0) for usage in usages) if usages else None,
        "calls_without_usage": sum(step.tag == "llm" and lacks_usage(step) for step in steps),
        "agent": info.agent,
        "task": info.task,
        **ancestry(log),
        "replay_of": info.replay_of,
        "command": shlex.join([PurePath(info.command[0]).name, *info.command[1:]]) if info.command else None,
        "python": info.python,
        "seeds": [fact.value for fact in log.facts if fact.name == "seed"],
        "packages": next((fact.value for fact in log.facts if fact.name == "packages"), None),
        "git": info.git and {"commit": info.git.commit, "branch": info.git.branch, "dirty": info.git.dirty},
        **({"attempt": info.attempt + 1} if info.attempt else {}),
        **_outcome(log, steps),
    }


def _outcome(log: SessionLog, steps: list[Step]) -> Row:
    passed = results.has_passed(log, steps) if log.outcome or log.info.is_test else None
    if passed is None or suites.is_collection(log):
        return {}
    outcome = log.outcome
    given = {"expected": outcome.expected, "got": outcome.got} if outcome else {}
    values = {name: brief_data(data_of(value), OUTCOME_CHARS) for name, value in given.items() if value}
    return {"outcome": {"passed": passed, "score": outcome and outcome.score, **values}}
