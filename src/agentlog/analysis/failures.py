"""The distinct failures of a recording, the most telling first."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field

from msgspec import structs

from agentlog.analysis.errors import (
    OUTAGE,
    Identity,
    core_error,
    failure_identity,
    gist,
    is_a_mistake,
    unwrapped,
)
from agentlog.analysis.retries import Retries, restarted
from agentlog.analysis.step_tree import lineage
from agentlog.journal import results, suites
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Error, Failure, Frame
from agentlog.short_text import clip

_LAST_STEPS = 100
_OF_A_SCRIPT = ("uncaught", "in a thread", *suites.FAILED_IN.values())


@dataclass(slots=True, eq=False)
class Incident:
    """One exception, standing for all that have its identity."""

    failure: Failure
    crossed: list[Step]
    """The steps that it ended or was recorded on, outermost first."""
    how: str | None = None
    """Where it surfaced, if outside every step; "uncaught" ended a process."""
    count: int = 1
    ended_run: bool = False
    """It ended the session that is being viewed."""
    was_retried: bool = False
    """It was caught, and the same call was then made again and worked; or its test passed on a rerun."""
    gravity: int = 0
    """Of the caught failures of one session, the gravest is the likeliest to matter."""
    is_a_result: bool = False
    """It ended a script that an agent ran, or a thread or test of it, and so is what the agent got back."""
    tests: list[str] = field(default_factory=list)
    """The tests that it was met in, its own first, unless the recording is of just that test."""
    wrapped: list[Step] = field(default_factory=list)
    """The steps that its causes ended."""

    @property
    def all_steps(self) -> list[Step]:
        """Those that it or one of its causes ended."""
        return self.crossed + self.wrapped

    @property
    def step(self) -> Step:
        """The step that its line is numbered by."""
        return next((step for step in self.crossed if step.tag == "error"), self.crossed[-1])

    @property
    def innermost(self) -> Step:
        """The step in which it was raised."""
        return next((step for step in self.crossed if step.first.span == self.failure.span), self.crossed[0])

    @property
    def root_error(self) -> Error:
        """What went wrong: the program's `raise AppError(…) from error` only says that something did.

        A wrapper's frames come last, as callers, since a value that both hold is recorded only there.
        """
        error, callers = self.failure.error, list[Frame]()
        while (inner := unwrapped(error)) is not error:
            error, callers = inner, [*error.frames, *callers]
        return structs.replace(error, frames=[*error.frames, *callers]) if error.frames and callers else error

    @property
    def is_wrapped(self) -> bool:
        """The program raised an error of its own in place of the root error."""
        return gist(self.root_error) != gist(core_error(self.failure.error))

    @property
    def raiser(self) -> tuple[Step, Failure]:
        """The step in which the root error was raised, and the record of that."""
        root = gist(self.root_error)
        for step in reversed(self.wrapped) if self.is_wrapped else ():
            if step.failure and step.failure.span == step.first.span and gist(step.failure.error) == root:
                return step, step.failure
        return self.innermost, self.failure

    @property
    def bare_status(self) -> str | None:
        """What there is to say of a step that has only a status to show that it failed."""
        error, span = self.failure.error, self.innermost
        has_a_type = error.message and (error.type, span.tag) != ("Error", "span")
        if error.frames or has_a_type or span.tag == "error":
            return None
        codes = (
            (key, item) for key, item in span.fields.items() if key.endswith(("status_code", "error.type"))
        )
        status = "".join(f", {key} {item}" for key, item in codes)
        kind = "Error" if f"error.type {error.type}" in status else error.type
        said = error.message and f": {error.message}"
        return f"{clip(span.name, 100)} ended with status {kind}{clip(status, 100)}{said}"

    @property
    def was_handled(self) -> bool:
        """The program caught it. Others ended a process, a thread, a session or a test."""
        return self.how in (None, "logged") and not self.ended_run


def incidents(recording: Recording) -> list[Incident]:
    each: dict[str, Incident] = {}
    for step in recording.steps:
        if step.failure is not None and not is_an_attempt(step):
            incident = each.get(step.failure.id) or each.setdefault(
                step.failure.id, Incident(step.failure, [])
            )
            incident.crossed.append(step)
            # A framework that runs a tool's function in a pool gets its error, as the tool's.
            is_collected = step.fields.get("how") == "in a pool" and any(
                one is step.parent or one.tag == "tool" for one in incident.crossed
            )
            if step.tag == "error" and incident.how != "uncaught" and not is_collected:
                incident.how = str(step.fields.get("how", "logged"))
    retries, flaky = Retries(recording.steps), results.flaky_sessions(recording) if each else set()
    scripts, begun_again = _AgentsScripts(recording), restarted(recording) if each else set()
    alike: dict[Identity, list[Incident]] = {}
    last = results.last_call(recording.steps[-_LAST_STEPS:]) if each else None
    is_one_job = len({incident.step.session for incident in each.values()}) == 1
    for incident in each.values():
        test = suites.enclosing_test(recording, incident.step.session)
        if test is not None and test is not recording.session:
            incident.tests = [test.info.task or ""]
        if all(suites.was_expected(recording, step) for step in incident.crossed):
            continue
        was_mended = incident.how == "uncaught" and any(map(results.was_mended, incident.crossed))
        incident.ended_run = not was_mended and _ended_run(incident, recording)
        incident.gravity = _gravity(incident, last) if is_one_job and incident.was_handled else 0
        incident.is_a_result = incident.how in _OF_A_SCRIPT and incident in scripts
        calls = (step for step in incident.crossed if step.tag != "error")
        may_go_on = incident.was_handled or incident.step.session in begun_again
        incident.was_retried = may_go_on and any(map(retries.was_retried, calls))
        incident.was_retried |= was_mended or (test is not None and test.info.id in flaky)
        alike.setdefault(failure_identity(incident.failure.error), []).append(incident)
    distinct = []
    for group in alike.values():
        distinct.append(max(group, key=lambda one: (_weight(one), one.failure.at)))
        copies = _copies_of(distinct[-1], group)
        distinct[-1].wrapped = [step for one in copies for step in one.crossed]
        distinct[-1].count = len(group) - len(copies)
        distinct[-1].tests = list(dict.fromkeys(test for one in (distinct[-1], *group) for test in one.tests))
    return sorted(distinct, key=lambda one: (_weight(one), one.count == 1, one.failure.at), reverse=True)


def _copies_of(incident: Incident, alike: list[Incident]) -> list[Incident]:
    """A framework that raises an exception again with a new traceback has it recorded anew at each level."""
    said = incident.failure.error.message
    same = [one for one in alike if one.how is None and one.failure.error.message == said]
    if not same or incident.crossed[0].tag != "error":
        return []
    spans = [step for step in lineage(same[-1].crossed[0]) if step.tag == "span" and step.failure]
    return [one for one in same if spans and spans[-1] in lineage(one.crossed[0])]


def is_an_error_log(step: Step) -> bool:
    return step.tag == "log" and step.fields.get("level") in ("ERROR", "CRITICAL")


def is_an_attempt(step: Step) -> bool:
    """An HTTP client's own span within a model call, whose step says how the call went."""
    return step.tag == "span" and step.parent is not None and step.parent.tag == "llm"


def _ended_run(incident: Incident, recording: Recording) -> bool:
    """A crash may be recorded in a child session that the program never got to end."""
    session = incident.step.session
    if incident.how == "uncaught":
        return session.info.process == recording.session.info.process
    if incident.failure.id in results.left_by(recording.session):
        return True
    return session is recording.session and incident.how in ("left its session", *suites.FAILED_IN.values())


class _AgentsScripts:
    """Holds the failures of another program, which a tool started or after whose end a model was called."""

    def __init__(self, recording: Recording) -> None:
        self._home, self._steps, self._sessions = recording.session.info, recording.steps, recording.sessions

    def __contains__(self, incident: Incident) -> bool:
        own = incident.step.session.info
        # Only the outermost session of a process says what started it.
        while (outer := self._sessions.get(own.parent or "")) and (
            own.is_test or outer.info.process == own.process
        ):
            own = outer.info
        if own.process == self._home.process or own.command in ([], self._home.command):
            return False
        return own.parent_span in self._in_tools or self._last_calls.get(own.parent, 0) > incident.failure.at

    @functools.cached_property
    def _in_tools(self) -> set[str]:
        return {step.first.span for step in self._steps if any(one.tag == "tool" for one in lineage(step))}

    @functools.cached_property
    def _last_calls(self) -> dict[str | None, int]:
        return {step.session.info.id: step.started for step in self._steps if step.tag == "llm"}


def _weight(incident: Incident) -> tuple[int, ...]:
    return (
        incident.ended_run,
        incident.failure.at if incident.ended_run and incident.how == "uncaught" else 0,  # A notebook's last.
        incident.how in suites.FAILED_IN.values(),
        incident.how != suites.FAILED_IN["teardown"],
        not (incident.was_retried or incident.is_a_result),
        incident.how != "unraisable",  # A finalizer fails in whatever code the collector interrupts.
        not incident.was_handled,
        incident.how is not None,
        incident.gravity,
        incident.crossed[0].parent is None and len(incident.crossed) > 1,
    )


def _gravity(caught: Incident, last_call: Step | None) -> int:
    """Programs also use a tool's exception to say no, and most allow for an outage."""
    if (last_call in caught.crossed and caught.how == "logged") or is_a_mistake(caught.root_error):
        return 2
    return int(caught.innermost.tag == "llm" or OUTAGE.search(caught.failure.error.type) is not None)
