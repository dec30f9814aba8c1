"""All that is known about why a run went wrong. Every view asks this, so that they agree.

It runs inside a crashing program, so each answer is worked out when it is first asked for, and from a bounded
number of steps. Every program renders a context as it starts, and should not pay for the imports either.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from agentlog.analysis import exchanges
from agentlog.analysis.errors import leading_frame
from agentlog.analysis.failures import Incident, incidents, is_an_error_log
from agentlog.analysis.findings import Finding, first_of_each
from agentlog.analysis.step_tree import is_a_bare_process, is_in_a_request, without_neighbours
from agentlog.analysis.symptoms import (
    Symptom,
    bad_ending,
    did_no_harm,
    got_over,
    own_reason_to_exit,
    symptom_of,
    was_provided_for,
    was_worked_around,
)
from agentlog.analysis.tasks.task_list import is_worth_grouping, tasks_of
from agentlog.analysis.trail import Trail, trail_from
from agentlog.analysis.wrapping import without_relays
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, Step

if TYPE_CHECKING:
    from agentlog.analysis.actions import Actions
    from agentlog.analysis.calls.suspects import Suspect
    from agentlog.analysis.conversations import Conversations
    from agentlog.analysis.envelopes import Envelopes
    from agentlog.analysis.groups import Jobs
    from agentlog.analysis.mentions import Mentions
    from agentlog.analysis.origins.finder import Origins
    from agentlog.analysis.rarity import Ranking
    from agentlog.analysis.tasks.failure_groups import Group, Grouping
    from agentlog.analysis.value_trail import ValueTrail

LAST_STEPS = 24
MOST_LAST_WORDS = 2
NEWEST_CALLS = 6
NEWEST_WITH_A_HISTORY = 24
NEWEST_BYTES = 1_000_000


class Investigation:
    def __init__(
        self, recording: Recording, symptom: Symptom | None = None, *, about: str | None = None
    ) -> None:
        """It starts from the run's own symptom, unless given another, or a wrong value to ask `about`."""
        self._wrong_value = about
        self.recording = recording
        self._given_symptom = symptom if about is None else Symptom("value", f"{about.strip()} is wrong")
        self._request_faults: dict[Step, list[Finding]] = {}

    @cached_property
    def failures(self) -> list[Incident]:
        """The distinct ones: the symptom's first, and those that were retried last."""
        own = self.symptom.incident if self.symptom else None
        telling = (one for one in self.all_failures if not (self.grouping and did_no_harm(one)))
        return sorted(telling, key=lambda incident: incident is not own)

    @cached_property
    def standing_failures(self) -> list[Incident]:
        return [incident for incident in self.failures if not incident.was_retried]

    @cached_property
    def routine_failures(self) -> list[Incident]:
        """A retry ended them, or they came time and again, and the program had provided for them."""
        others = (one for one in self.standing_failures if one is not self.incident)
        often = (one for one in others if one.count > 1 or "asked_by" in one.innermost.fields)
        provided_for = (one for one in islice(often, NEWEST_CALLS) if was_provided_for(one, self.recording))
        return [*provided_for, *(one for one in self.failures if one.was_retried)]

    @cached_property
    def fallen_back_from(self) -> list[Incident]:
        """In a run with no symptom, the first failed model calls that another made up for."""
        failed = (one for one in self.standing_failures if any(step.tag == "llm" for step in one.all_steps))
        return [
            one
            for one in islice(failed, 0 if self.symptom else NEWEST_CALLS)
            if got_over(one, self.recording)
        ]

    @property
    def exited_without_a_reason(self) -> bool:
        """It chose a failing code, and no exception or message says why."""
        log, is_an_ending = self.recording.session, self.symptom and self.symptom.kind == "ending"
        return bool(is_an_ending and log.closed) and not (log.was_stopped or own_reason_to_exit(log))

    @cached_property
    def logged_before_the_exit(self) -> list[Incident]:
        """The first two that the run did not get over."""
        logged = (
            one for one in self.standing_failures if one.how == "logged" and self.exited_without_a_reason
        )
        return list(islice((one for one in logged if not was_worked_around(one, self.recording)), 2))

    @cached_property
    def all_failures(self) -> list[Incident]:
        """Also those that did no harm to a task that passed."""
        return without_relays(incidents(self.recording))

    @cached_property
    def grouping(self) -> Grouping | None:
        """The failed tasks by cause, if the recording has many tasks and some failed."""
        tasks = [] if self._given_symptom else tasks_of(self.recording)
        if not is_worth_grouping(tasks) or tasks[0].log is self.recording.session:
            return None
        from agentlog.analysis.tasks.failure_groups import group_failures

        return group_failures(tasks, is_partial=self.recording.is_partial)

    @cached_property
    def peers(self) -> Grouping | None:
        """For a failed outcome: the grouping of all the tasks of its run."""
        task = self.symptom.task if self.symptom else None
        if task is None or self.grouping:
            return self.grouping if task else None
        from agentlog.analysis.tasks.failure_groups import group_failures

        run = self.recording.whole_run() or self.recording
        return group_failures(tasks_of(run) or [task], is_partial=run.is_partial)

    @cached_property
    def own_group(self) -> tuple[Group, Step | None] | None:
        """For a failed outcome: its group, and the step at which the cause shows in this task."""
        task = self.symptom.task if self.symptom else None
        if not (task and self.peers and (found := self.peers.group_of(task.log.info.id))):
            return None
        span = found[1].step and found[1].step.first.span
        return found[0], next((step for step in task.steps if step.first.span == span), None)

    @cached_property
    def symptom(self) -> Symptom | None:
        example = self.grouping.example if self.grouping else None
        return self._given_symptom or symptom_of(self.recording, self.all_failures, example)

    @property
    def incident(self) -> Incident | None:
        """The symptom, if it is an exception."""
        return self.symptom.incident if self.symptom else None

    @property
    def was_survived(self) -> bool:
        """The program caught the symptom, and went on to end well."""
        incident, session = self.incident, self.recording.session
        if not (incident and incident.was_handled and session.closed) or bad_ending(session):
            return False
        # With no exit code, or no exception, only a sound span around the failure shows that it was caught.
        return not (session.info.imported or incident.bare_status) or incident.crossed[0].parent is not None

    @cached_property
    def aftermath(self) -> list[Step]:
        """The calls that came next, if the program caught the symptom."""
        if not (self.incident and self.incident.was_handled):
            return []
        from agentlog.analysis.survived import next_calls

        return next_calls(self.incident, self.jobs)

    @cached_property
    def last_words(self) -> list[Step]:
        """The last warnings and errors that were logged between the last call and a crash, newest first."""
        if not (self.incident and self.incident.ended_run):
            return []
        before = (one for one in reversed(self.steps) if one.started < self.incident.failure.at)
        since = [*takewhile(lambda one: one.tag not in ("tool", "llm"), islice(before, LAST_STEPS))]
        if any(one.failure and one not in self.incident.all_steps for one in since):
            return []  # That other exception has a line of its own, and says more.
        logs = (one for one in since if is_an_error_log(one) or one.fields.get("level") == "WARNING")
        newest = first_of_each((one for one in logs if one.tag == "log"), key=lambda one: one.name)
        return newest[:MOST_LAST_WORDS]

    @cached_property
    def steps(self) -> list[Step]:
        """All but those of other requests or tasks than the one that failed, unless they bear on it."""
        if self.symptom and self.symptom.task:
            return self.symptom.task.steps
        incident, every = self.incident, self.recording.steps
        own = without_neighbours(self.recording, incident.innermost) if incident else every
        if own is every or not (incident and is_in_a_request(self.recording, incident.innermost)):
            return own
        from agentlog.analysis.neighbours import bearing_on

        added = dict.fromkeys(bearing_on(incident, own, self.recording))
        return sorted([*own, *added], key=lambda step: step.started) if added else own

    @cached_property
    def in_flight(self) -> list[Step]:
        """The innermost and newest first."""
        unfinished = [step for step in self.steps if step.end is None]
        parents = {step.parent for step in unfinished}
        return sorted(unfinished, key=lambda step: (step in parents, -step.started))

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The program's own functions, if their calls were recorded; the likeliest to be at fault first."""
        if not any(log.calls for log in self.recording.sessions.values()):
            return []
        from agentlog.analysis.calls.suspects import suspects

        return suspects(self.recording, self.symptom, self._wrong_value)

    @cached_property
    def jobs(self) -> Jobs:
        from agentlog.analysis.groups import Jobs

        return Jobs(self.steps)

    @cached_property
    def envelopes(self) -> Envelopes:
        from agentlog.analysis.envelopes import Envelopes

        return Envelopes(self.jobs)

    @cached_property
    def odd(self) -> dict[Step, Finding]:
        """What stands out though nothing raised. One for a step; the most telling first."""
        if not self.steps:
            return {}
        from agentlog.analysis.checks.survey import odd_steps

        error = self.incident.root_error if self.incident else None
        return odd_steps(self.jobs, lambda: self._plain_causes, error)

    @cached_property
    def origins(self) -> Origins:
        return self._plain_origins.knowing(self.odd)

    @cached_property
    def _plain_origins(self) -> Origins:
        from agentlog.analysis.origins.finder import Origins

        return Origins(self.steps, jobs=self.jobs)

    @cached_property
    def _plain_causes(self) -> list[Step]:
        """The failure's trail, if its values lead to a step with no help from what is odd."""
        links = self._plain_origins.of_failure(self.incident) if self.incident else None
        if links is None or not any(one.is_as_given for one in links.origins):
            return []
        return trail_from(links, self._plain_origins, {}, [], self.incident).causes

    @cached_property
    def conversations(self) -> Conversations:
        from agentlog.analysis.conversations import Conversations

        return Conversations(self.steps)

    @cached_property
    def actions(self) -> Actions:
        from agentlog.analysis.actions import Actions

        return Actions(self.steps)

    @cached_property
    def mentions(self) -> Mentions:
        """In the whole run, since a session may have been handed a value by another."""
        from agentlog.analysis.mentions import Mentions

        steps = sorted([*self.recording.steps_outside(), *self.steps], key=lambda step: step.started)
        return Mentions(steps, is_whole=not self.recording.is_partial)

    @cached_property
    def value_trail(self) -> ValueTrail | None:
        """Of the value that was asked about. Raises JournalError if the run does not hold it."""
        if self._wrong_value is None:
            return None
        from agentlog.analysis.value_trail import trail_of_value

        try:
            return trail_of_value(self._wrong_value, self.recording, self.mentions, self.actions)
        except JournalError:
            if any("made" in suspect.evidence for suspect in self.suspects):
                return None  # No step holds it, but a function made it.
            raise

    @cached_property
    def trail(self) -> Trail:
        """Empty if there is no symptom, or it is an ending with no values or a value that was asked about."""
        if not self.symptom or not self.steps or self.value_trail:
            return Trail()
        if self.symptom.kind == "ending" and not self.symptom.values:
            return Trail()
        from agentlog.analysis.origins.finder import Origins

        trail = self._trail(self.symptom, self.origins)
        if not (trail.sources or self.symptom.task) and (outside := self._steps_of_other_sessions()):
            # A session may have been handed the value by another of its run.
            steps = sorted([*outside, *self.steps], key=lambda step: step.started)
            wider = self._trail(self.symptom, Origins(steps, self.odd))
            return wider if wider.origins else trail
        return trail

    def about(self, incident: Incident) -> Investigation:
        """Of another failure of the run. It shares what does not depend on the symptom."""
        if incident is self.incident:
            return self
        other = Investigation(self.recording, Symptom("exception", incident=incident))
        if other.steps is self.steps:
            other.jobs, other.odd, other.origins = self.jobs, self.odd, self.origins
        return other

    def request_faults(self, call: Step) -> list[Finding]:
        """What is wrong with a model call's request. A finding may be at the step that made it so."""
        if call not in self._request_faults:
            self._request_faults[call] = list(self._check_request(call)) if call.request else []
        return self._request_faults[call]

    @cached_property
    def request_findings(self) -> list[Finding]:
        """On the trail and among the newest calls. Fewer are checked where requests are large."""
        calls = [step for step in self.jobs.model_calls if step.request] if self.steps else []
        later_turns = islice(filter(exchanges.has_history, reversed(calls)), NEWEST_WITH_A_HISTORY)
        on_trail = [step for step in self.trail.causes if step.request]
        if not calls:
            return []
        from agentlog.analysis.checks.cut_sources import cut_sources
        from agentlog.analysis.checks.reply_checks import non_answers, reply_faults

        found: list[Finding] = []
        for step in dict.fromkeys([*on_trail, *calls[::-1][:NEWEST_CALLS], *later_turns]):
            if self.conversations.histories.bytes_read < NEWEST_BYTES:
                found += self.request_faults(step)
                # A schema's patterns can take any time, and this may run inside the program.
                check = partial(reply_faults, by_schema=False) if step in on_trail else non_answers
                found += check(step, self.conversations) if step in self.conversations else ()
                found += cut_sources(step, self.trail.links.get(step, ()))
        if broke := self.trail.broke:  # It says what the refused request's own finding does.
            found = [broke, *(one for one in found if one.kind != "tool_call_missing")]
        found.sort(key=lambda finding: (finding.step not in self.trail.causes, finding.step.started))
        return first_of_each(found)

    @cached_property
    def striking(self) -> list[Finding]:
        """Wrong requests, then each way in which a tool or model was odd, unless it often is."""
        first: dict[object, Finding] = {}
        for step, odd in self.odd.items():
            first.setdefault(step if odd.is_loop else (step.name, odd.kind, odd.path), odd)
        return [*self.request_findings, *(odd for odd in first.values() if not odd.is_routine)]

    @cached_property
    def ranking(self) -> Ranking:
        """The steps that no symptom leads to, by how much each would add."""
        from agentlog.analysis.rarity import rank

        frame = leading_frame(self.incident.failure.error) if self.incident else None
        leads = [*self.trail.causes[:12], *(finding.step for finding in self.striking[:3])]
        clues = (frame.values | frame.locals).values() if frame else ()
        overcome = [one.failure.error for one in self.routine_failures[:NEWEST_CALLS]]
        return rank(self.steps, self.jobs, leads, clues, overcome)

    def _steps_of_other_sessions(self) -> list[Step]:
        """Processes that run side by side may be the stages of one job, where tests and requests are not."""
        own = set() if self.steps is self.recording.steps else set(self.steps)
        hidden = (step for step in self.recording.steps if step not in own) if own else ()
        sessions = {step.session for step in own}
        beside = [step for step in hidden if step.session not in sessions and is_a_bare_process(step.session)]
        return [*self.recording.steps_outside(), *beside]

    def _trail(self, symptom: Symptom, finder: Origins) -> Trail:
        links = (
            finder.of_failure(symptom.incident)
            if symptom.incident
            else finder.at_the_end(symptom.values, symptom.flows)
        )
        standing = (one for one in self.all_failures if one is not symptom.incident and not one.was_retried)
        failed = [step for one in standing if one.count == 1 for step in one.crossed]
        return trail_from(links, finder, self.odd, failed, symptom.incident)

    def _turn_given_up_on(self, call: Step) -> Step | None:
        """An agent whose turns ran out is asked for its answer under another system prompt."""
        earlier = self.origins.asked_before(call) if call in self.trail.sources else None
        said = exchanges.reply_text(earlier).strip() if earlier and exchanges.has_history(call) else ""
        return earlier if said and exchanges.was_shown(call, said) else None

    def _check_request(self, call: Step) -> Iterator[Finding]:
        from agentlog.analysis.checks import call_checks
        from agentlog.analysis.checks.overflows import cut_by_the_provider, overflow
        from agentlog.analysis.checks.request_checks import request_faults

        talks = self.conversations
        if call_checks.is_too_long(call):
            yield from overflow(call, self.steps)
        if call in talks:
            yield from request_faults(call, talks)
            yield from cut_by_the_provider(call, talks.prompt(call))
            earlier = talks.before(call) or self._turn_given_up_on(call)
            if call in self.trail.sources and earlier:
                tools = talks.tools_of(earlier)
                has_own_step = any(tool.status == "error" for tool in tools)
                if not (has_own_step or talks.reply(earlier).tool_calls):
                    yield from call_checks.told_of_error(call, earlier, tools)
