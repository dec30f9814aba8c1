"""What a replay runs again: a whole run, or one of its tests or web requests alone."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

import msgspec

from agentlog import settings
from agentlog.analysis.failures import incidents
from agentlog.capture import switch
from agentlog.journal import lookup, reader, store, suites
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Fact
from agentlog.replay import surroundings
from agentlog.replay.crashes import crash_of, crashes_of
from agentlog.replay.placement import Placement
from agentlog.replay.request import commands
from agentlog.replay.script import Refusal, Script
from agentlog.replay.script_builder import script_of
from agentlog.wire.loose import mapping

NAME_ONE = "name the one that you mean (agentlog sessions lists them)"


@dataclass(frozen=True, slots=True)
class Scope:
    part: Recording
    """What is replayed: a test, a request, or `run` itself."""
    run: Recording
    """The root session, with the part and the sessions between the two."""

    @property
    def is_whole(self) -> bool:
        return self.part is self.run

    @property
    def is_suite(self) -> bool:
        return self.is_whole and any(log.info.is_test for log in self.run.sessions.values())

    @property
    def is_request(self) -> bool:
        return self.part.session.info.is_request

    def script(self) -> tuple[Script, list[Step]]:
        """Also the step of each of its calls."""
        script, steps = script_of(self.run)
        if self.is_whole:
            if _is_server(self.run) and not (script.crash and script.crash.how == "uncaught"):
                raise Refusal(f"{script.session} is a server, and none of its requests failed; {NAME_ONE}")
            return script, steps
        own = self.part.session
        script.session = own.info.id
        if self.is_request:
            script.request = msgspec.structs.replace(commands.recorded_input(own), s="")
            script.http_status = own.closed.http_status if own.closed else None
        else:
            script.test = own.info.task
            script.test_generators = mapping(next(iter(self.part.facts(suites.GENERATORS)), None))
        script.crash = None if suites.has_passed(own) else next(iter(crashes_of(self.part)), None)
        script.exit_code, script.timeout = None if script.crash else 0, None
        for entry, step in zip(script.calls, steps, strict=True):
            entry.session = None if step.session is own else step.session.info.id
            entry.is_optional = step.session.info.id not in self.part.sessions
        return script, steps

    def recorded_command(self, place: Placement) -> tuple[list[str], Path]:
        """For a part, it comes from that of pytest or the server, without the script that started that."""
        if self.is_whole:
            return surroundings.recorded_command(self.run, place)
        above = _ancestors(self.part.session, self.run)
        starter = next((log for log in above if log.info.cwd and not _is_worker(log)), self.run.session).info
        command = starter.command
        if self.is_request:
            command = commands.command_for(commands.recorded_input(self.part.session), command)
        info = msgspec.structs.replace(self.run.session.info, command=command, cwd=starter.cwd)
        facts = [fact for fact in self.run.session.facts if fact.name != "started by"]
        root = replace(self.run.session, info=info, facts=facts)
        return surroundings.recorded_command(replace(self.run, session=root, sessions={info.id: root}), place)

    def given_command(self, command: Sequence[str]) -> Sequence[str]:
        return commands.from_given(command) if self.is_request else command


def scope_of(recording: Recording, *, prefers_failed_test: bool = False) -> Scope:
    """A session stands for the test or request that it is in, and otherwise for its whole run.

    A server's run stands for its most important failed request. Imported spans stand for themselves.
    """
    if recording.session.info.imported:
        return Scope(recording, recording)
    launch, _ = lookup.find(settings.current().store, recording.session.info.id)
    is_root = recording.session.info.root
    run = recording if is_root else reader.read_bounded(launch, store.root_id(launch))
    meant = _meant_by_root(run, prefers_failed_test) if is_root else recording.session
    around = (meant, *_ancestors(meant, run))
    # A request that a test made needs that test's fixtures.
    parts = [log for log in around if log.info.is_test] or [log for log in around if log.info.is_request]
    alone = next(iter(parts), None)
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
    return dict.fromkeys(inherited) | {
        suites.ONE_TEST_VARIABLE: script.test,
        switch.NARROWS_VARIABLE: "1" if script.is_foreign else None,
        suites.GENERATORS_VARIABLE: json.dumps(script.test_generators),
    }


def _meant_by_root(run: Recording, prefers_failed_test: bool) -> SessionLog:
    logs = run.sessions.values()
    if any(fact.name == suites.ALONE for fact in run.session.facts):
        names = run.facts(suites.ALONE)
        return next((log for log in logs if log.info.task in names or log.info.is_request), run.session)
    failed = (incident.step.session for incident in incidents(run) if crash_of(incident))
    if _is_server(run):
        in_requests = (
            log for log in failed if any(each.info.is_request for each in (log, *_ancestors(log, run)))
        )
        return next(in_requests, run.session)
    return (
        next(failed, run.session)
        if prefers_failed_test and any(log.info.is_test for log in logs)
        else run.session
    )


def _is_server(run: Recording) -> bool:
    """It waits for requests, which no replay would bring."""
    logs = run.sessions.values()
    is_serving = commands.is_server(run.session.info.command) or any(
        log.input and log.input.is_served for log in logs
    )
    return is_serving and not run.session.info.imported and not any(log.info.is_test for log in logs)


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


def _is_worker(log: SessionLog) -> bool:
    """Of xdist or multiprocessing, which start theirs with `python -c`."""
    return "-c" in takewhile(lambda word: word.startswith("-"), log.info.command[1:])
