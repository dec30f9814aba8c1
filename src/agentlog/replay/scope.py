"""What a replay runs again: a whole run, or one of its tests alone."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from agentlog import settings
from agentlog.analysis.failures import incidents
from agentlog.journal import lookup, reader, store, suites
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Fact
from agentlog.replay import surroundings
from agentlog.replay.crashes import crash_of, crashes_of
from agentlog.replay.script import Script
from agentlog.replay.script_builder import script_of
from agentlog.wire.loose import mapping

ONE_TEST_VARIABLE = "AGENTLOG_REPLAY_TEST"
"""The plugin has the name too, since it imports nothing of ours unless it is asked to record."""


@dataclass(frozen=True, slots=True)
class Scope:
    part: Recording
    """What is replayed: a test, or `run` itself."""
    run: Recording
    """The root session, with the part and the sessions between the two."""

    @property
    def is_whole(self) -> bool:
        return self.part is self.run

    def kind_of_parts(self) -> str | None:
        """Of a run that is only of use in parts."""
        return "test" if any(log.info.is_test for log in self.run.sessions.values()) else None

    def script(self) -> tuple[Script, list[Step]]:
        """Also the step of each of its calls."""
        script, steps = script_of(self.run)
        if self.is_whole:
            return script, steps
        own = self.part.session
        script.session, script.test = own.info.id, own.info.task
        script.crash = None if suites.has_passed(own) else next(iter(crashes_of(self.part)), None)
        script.exit_code, script.timeout = None if script.crash else 0, None
        for entry, step in zip(script.calls, steps, strict=True):
            entry.session = None if step.session is own else step.session.info.id
            entry.is_optional = step.session.info.id not in self.part.sessions
        return script, steps

    def recorded_command(self) -> tuple[list[str], Path]:
        """For a test, that of pytest itself, without the script or task runner that started it."""
        if self.is_whole:
            return surroundings.recorded_command(self.run)
        above = _ancestors(self.part.session, self.run)
        pytest = next((log for log in above if log.info.cwd and not _is_xdist_worker(log)), self.run.session)
        info = msgspec.structs.replace(
            self.run.session.info, command=pytest.info.command, cwd=pytest.info.cwd
        )
        facts = [fact for fact in self.run.session.facts if fact.name != "started by"]
        root = replace(self.run.session, info=info, facts=facts)
        return surroundings.recorded_command(replace(self.run, session=root, sessions={info.id: root}))


def scope_of(recording: Recording, *, prefers_failed_test: bool = False) -> Scope:
    """A session within a test stands for that test, and any other child session for its whole run."""
    launch, _ = lookup.find(settings.current().store, recording.session.info.id)
    is_root = recording.session.info.root
    run = recording if is_root else reader.read_bounded(launch, store.root_id(launch))
    meant = _meant_by_root(run, prefers_failed_test) if is_root else recording.session
    alone = next((log for log in (meant, *_ancestors(meant, run)) if log.info.is_test), None)
    if alone is None:
        whole = reader.read(launch) if run.unread else run
        return Scope(whole, whole)
    part = recording if alone is recording.session else reader.read(launch, alone.info.id)
    return Scope(part, _with_ancestors(part, run))


def variables_for_one_test(script: Script, command: Sequence[str]) -> dict[str, str | None]:
    """The plugin picks the test, so it must be loaded, and a pytest that runs a made test must not show."""
    if script.test is None:
        return {}
    inherited = [name for name in os.environ if name.startswith(("PYTEST_XDIST_", "PYTEST_CURRENT_"))]
    loads_plugin = "-pagentlog" in "".join(command)
    inherited += [] if loads_plugin else ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]
    return dict.fromkeys(inherited) | {ONE_TEST_VARIABLE: script.test}


def _meant_by_root(run: Recording, prefers_failed_test: bool) -> SessionLog:
    if tests := [fact.value for fact in run.session.facts if fact.name == suites.ALONE]:
        return next((log for log in run.sessions.values() if log.info.task in tests), run.session)
    failed = next(filter(crash_of, incidents(run)), None)
    return failed.step.session if failed and prefers_failed_test else run.session


def _ancestors(log: SessionLog, run: Recording) -> list[SessionLog]:
    """The nearest first."""
    found = [log]
    while (parent := run.sessions.get(found[-1].info.parent or "")) and parent not in found:
        found.append(parent)
    return found[1:]


def _with_ancestors(part: Recording, run: Recording) -> Recording:
    """Their steps are those of start-up, which the part needs again."""
    above = {log.info.id: log for log in (run.session, *_ancestors(part.session, run))}
    earlier = [
        step
        for step in run.steps
        if step.session.info.id in above and step.end and step.started < part.session.info.started
        if step.request is None or step.request_body() is not None
    ]
    # A tool's fingerprint is in whichever session first called it.
    steps = sorted([*earlier, *part.steps], key=lambda step: step.started)
    names = {step.name for step in steps}
    tools = [tool for tool in run.facts("tool") if mapping(tool).get("name") in names]
    root = replace(run.session, facts=[*run.session.facts, *(Fact(name="tool", value=one) for one in tools)])
    return Recording(root, above | {root.info.id: root} | part.sessions, steps, part.notices, part.dropped)


def _is_xdist_worker(log: SessionLog) -> bool:
    return "sys.stdin.readline()" in "".join(log.info.command[-1:])
