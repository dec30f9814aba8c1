"""The sessions' own spans for an export, so that each trace has one root, as it had live. Pure."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from agentlog.capture.provider.session_spans import span_id_of
from agentlog.journal.recording import Recording, SessionLog, Step


@dataclass(slots=True)
class Root:
    session: SessionLog
    trace: str
    parent: SessionLog | None
    started: int
    ended: int

    @property
    def kind(self) -> str:
        info = self.session.info
        return "run" if info.root else "request" if info.is_request else "test" if info.is_test else "session"

    @property
    def name(self) -> str:
        info = self.session.info
        if info.root:
            program = next((word for word in info.command[1:] if not word.startswith("-")), "")
            return f"run {'' if '-c' in info.command[:2] else os.path.basename(program)}".strip()
        agent = "" if info.task and self.kind != "session" else info.agent
        return ": ".join(filter(None, (agent, info.task))) or self.kind


def span_id(trace: str, session: SessionLog) -> str:
    return f"{span_id_of(int(trace, 16), session.info.id):016x}"


def has_no_parent_span(step: Step) -> bool:
    return step.parent.first.trace != step.first.trace if step.parent else not step.first.parent


def roots(recording: Recording) -> Iterator[Root]:
    steps_of: defaultdict[str, list[Step]] = defaultdict(list)
    traces_of: defaultdict[SessionLog, set[str]] = defaultdict(set)
    for step in recording.steps:
        steps_of[step.first.trace].append(step)
        traces_of[step.session].add(step.first.trace)
    for trace, steps in steps_of.items():
        tops = [step.session for step in steps if has_no_parent_span(step)]
        # Such a step was the root of its trace already.
        if not tops or (len(tops) == 1 and (tops[0].info.imported or len(traces_of[tops[0]]) > 1)):
            continue
        first, last = steps[0].started, max(step.end.ended if step.end else step.started for step in steps)
        for log, parent in _with_parents(list(dict.fromkeys(tops)), recording).items():
            if len(traces_of[log]) > 1:
                yield Root(log, trace, parent, first, last)
            else:
                yield Root(log, trace, parent, log.info.started, log.closed.at if log.closed else last)


def _with_parents(sessions: list[SessionLog], recording: Recording) -> dict[SessionLog, SessionLog | None]:
    """Each session and those above it, up to the nearest one that holds them all."""
    lines = [_ancestry(log, recording) for log in sessions]
    top = next((log for log in lines[0] if all(log in line for line in lines)), None)
    found: dict[SessionLog, SessionLog | None] = {}
    for line in lines:
        below_top = line[: line.index(top) + 1] if top else line
        found |= dict(zip(below_top, [*below_top[1:], None], strict=True))
    return found


def _ancestry(log: SessionLog, recording: Recording) -> list[SessionLog]:
    line = [log]
    while (parent := recording.sessions.get(line[-1].info.parent or "")) and parent not in line:
        line.append(parent)
    return line
