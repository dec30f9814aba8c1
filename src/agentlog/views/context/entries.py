"""The entries that a context can have, by kind of evidence. Each is made once, the most telling first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, starmap

from agentlog.analysis.agent_runs import calls_within, last_nodes
from agentlog.analysis.errors import failure_identity
from agentlog.analysis.failures import Incident
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.step_tree import lineage
from agentlog.analysis.symptoms import frames_at_exit
from agentlog.journal.recording import SessionLog, Step
from agentlog.short_text import clip, counted
from agentlog.views.context import header, task_lines
from agentlog.views.context.action_lines import ActionLines
from agentlog.views.context.error_lines import exit_line
from agentlog.views.context.function_lines import function_line
from agentlog.views.context.header_entries import header_entries
from agentlog.views.context.page import Entry, Page
from agentlog.views.context.sections import Section, comment_entry, line_entries, line_entry
from agentlog.views.context.stacks import stack_line, thread_stacks
from agentlog.views.context.step_entries import StepEntries
from agentlog.views.context.step_lines import diff_line, session_line

TOKENS_OF_A_LINE = 60
LINES_OF_A_JOB = 2
MOST_EXAMPLES = 24
MOST_IN_A_SHORT_RUN = 14
MOST_FOR_A_LINE_EACH = 60


def is_crowded(case: Investigation, page: Page) -> bool:
    """The page has no space for a line each."""
    return len(case.steps) * TOKENS_OF_A_LINE > page.budget


class Entries:
    def __init__(self, case: Investigation, page: Page, *, is_tight: bool) -> None:
        self._case, self._recording, self._page = case, case.recording, page
        self._is_crowded = is_crowded(case, page)
        self._sessions: dict[SessionLog, Entry] = {}
        self._action_lines = ActionLines(case)
        self._lines = StepEntries(case, page, self._action_lines, is_tight=is_tight)
        self._was_stopped = bool(case.symptom and case.symptom.kind == "ending")
        states = {git.diff: git for log in case.recording.sessions.values() if (git := log.info.git)}
        self._diffs = line_entries(
            diff_line, [git for git in reversed(states.values()) if git.diff], Section.DIFF
        )
        self._exit: list[Entry] = []
        if self._was_stopped and (frames := frames_at_exit(home := case.recording.session)):
            self._sessions[home] = line_entry(partial(exit_line, home, frames), Section.FAILURE, 0)
            self._exit = [self._sessions[home]]
        self._stacks = line_entries(stack_line, thread_stacks(case.recording), Section.STACKS)
        self._functions = line_entries(function_line, case.suspects, Section.FUNCTIONS)
        self._notices = [
            comment_entry(partial(_notice, text), Section.NOTICES, position)
            for position, text in enumerate(header.notices(case.recording))
        ]
        self._summary = [
            comment_entry(write, Section.TASKS, position)
            for position, write in enumerate(task_lines.summary(case))
        ]
        self.header = list(header_entries(case, self._action_lines.about(), is_tight=is_tight))
        self.last = comment_entry(lambda _: self._left_out(), Section.LEFT_OUT)
        self.is_laid_out = False

    def symptom(self) -> Iterator[Entry]:
        """The failure, or where the run was when it was stopped."""
        if self._was_stopped:
            yield from islice(self.in_flight(), 1)
        yield from [*self._stacks[:1], *self._exit]
        yield from map(self._lines.of_failure, filter(None, [self._case.incident]))
        symptom, group = self._case.symptom, self._case.own_group
        yield from self._lines.of_steps(filter(None, [symptom.step if symptom else None]), Section.FAILURE)
        yield from self._lines.of_steps(filter(None, [group and group[1]]), Section.CAUSES)

    def untraced_failure(self) -> Iterator[Entry]:
        """No other step fed it, so its callers are likelier to hold the cause than any step is."""
        case = self._case
        if case.incident and case.incident.ended_run and {*case.trail.causes} <= {*case.incident.all_steps}:
            yield self._lines.of_failure(case.incident)

    def task_summary(self) -> list[Entry]:
        return self._summary

    def task_examples(self) -> Iterator[Entry]:
        """Of each group of failed tasks."""
        incidents = {failure_identity(one.failure.error): one for one in self._case.failures}
        for step in task_lines.examples(self._case.grouping) if self._case.grouping else ():
            yield from self._lines.of_steps([step], Section.OTHER_TASKS)
            if step.failure and (incident := incidents.get(failure_identity(step.failure.error))):
                yield self._lines.of_failure(incident)

    def has_causes(self) -> bool:
        return self._case.incident is not None and bool(self._case.trail.causes)

    def causes(self) -> Iterator[Entry]:
        """A request that was put together wrongly comes first, as what follows from it is odd in turn."""
        for logged in self._case.logged_before_the_exit[:1]:
            yield self._lines.of_failure(logged)
            there = self._lines.writer.traced.get(logged) or self._case.about(logged)
            yield from self._lines.of_steps(there.trail.causes, Section.CAUSES)
        causes = self._case.trail.causes if self._case.steps else []
        wrong = [
            one for one in self._case.request_findings if not {*causes}.isdisjoint((one.step, *one.others))
        ]
        wrong = wrong or [one for one in self._case.request_findings if one.step in self._case.trail.run][:1]
        leading = [step for one in wrong for step in (one.step, *reversed(one.others))]
        is_looping = any(map(self._lines.writer.loop_of, causes))
        rounds = [one.step for one in self._lines.writer.untold() if is_looping and one.is_loop][:4]
        # A failure that was swallowed on the way has the frame in which the bug most likely is.
        swallowed = [one for one in self._case.standing_failures if not self._lines.is_in_the_symptom(one)]
        on_the_way = {*causes} - {*self._case.trail.unlike}
        swallowed = [one for one in swallowed if not on_the_way.isdisjoint(one.crossed)][:1]
        failed = [step for one in swallowed for step in one.crossed if step in causes]
        yield from self._lines.of_steps(dict.fromkeys([*leading, *failed]), Section.CAUSES)
        yield from map(self._lines.of_failure, swallowed)
        # A tool's line has its arguments, so the model call that only asked for it can wait.
        askers = (
            {self._case.origins.asker(step) for step in causes} - {*self._case.trail.sources}
            if causes
            else ()
        )
        tools = [step for step in causes[:3] if step.tag == "tool"]
        calls = ((tool, self._case.jobs.by_name.get(tool.name, [])) for tool in tools)
        tries = list(filter(None, starmap(self._case.actions.other_try, calls))) if tools else []
        # What a tool gave, or raised, most often stems from the last call that it made.
        inner = [one for tool in tools for one in calls_within(tool, self._case.steps)[-1:]]
        # A tool that caught the failure gave something in its place.
        around = lineage(self._case.trail.raised_in)
        catchers = [step for step in around if step.tag == "tool" and step.status == "ok"]
        nearest = (*catchers[:1], *causes[:3], *inner[:1], *tries[:1], *causes[3:], *rounds)
        rest = [step for step in dict.fromkeys(nearest) if step not in leading]
        yield from self._lines.of_steps(sorted(rest, key=lambda step: step in askers), Section.CAUSES)

    def near_causes(self) -> Iterator[Entry]:
        """A model has its whole conversation before it, so the last turns of a long one are no likelier."""
        case = self._case
        read = (
            case.trail.only_read - {*case.trail.sources} if len(case.steps) > MOST_IN_A_SHORT_RUN else set()
        )
        read -= {step for one in case.request_findings for step in (one.step, *one.others)}
        far = [step for step in read if step.status == "ok" and step not in case.odd]
        return (entry for entry in self.causes() if entry not in map(self._lines.steps.get, far))

    def next_to_the_failure(self) -> Iterator[Entry]:
        return self._lines.of_steps([*self._case.last_words, *self._case.aftermath], Section.CAUSES)

    def in_flight(self) -> Iterator[Entry]:
        return self._lines.of_steps(
            self._case.in_flight, Section.STOPPED_IN if self._was_stopped else Section.IN_FLIGHT
        )

    def mentions(self) -> Iterator[Entry]:
        """The steps that hold the value which was asked about."""
        return self._lines.of_steps(self._action_lines.mentions, Section.CAUSES)

    def given_to_writer(self) -> Iterator[Entry]:
        trail = self._case.value_trail
        return self._lines.of_steps(trail.given if trail else (), Section.CAUSES)

    def actions(self) -> Iterator[Entry]:
        """Those that a model asked for. The program's own calls may be routine, so they come later."""
        chosen = (step for step in self._action_lines.actions if self._case.origins.asker(step))
        return self._lines.of_steps(chosen, Section.ACTIONS)

    def actions_in_question(self) -> Iterable[Entry]:
        """After a failed check, only each tool's newest, which leaves room for the trail."""
        if not self._action_lines.are_in_question:
            return ()
        tools = {step.name for step in self._action_lines.actions}
        return islice(self.actions(), len(tools) if self._case.symptom else None)

    def odd(self) -> Iterator[Entry]:
        steps = (step for one in self._lines.writer.untold() for step in (one.step, *one.witnesses))
        return self._lines.of_steps(steps, Section.ODD)

    def failures(self) -> Iterator[Entry]:
        """Those that no retry put right. One on the trail is early, and one shown as a cause is last."""
        incident, causes = self._case.incident, {*self._case.trail.causes}

        def lateness(one: Incident) -> tuple[bool, ...]:
            return one is not incident, self._lines.is_in_the_symptom(one), causes.isdisjoint(one.crossed)

        routine = {one for one in self._case.routine_failures if causes.isdisjoint(one.crossed)}
        telling = (one for one in self._case.standing_failures if one not in routine)
        return map(self._lines.of_failure, sorted(telling, key=lateness))

    def related(self) -> Iterator[Entry]:
        """Where there is no space for a line each, a job gets a few lines and then one table."""
        if not self._case.steps:
            return
        if not self._case.trail.causes:
            yield from islice(self.background(), 2)
        ranking, tabled = self._case.ranking, set[Step]()
        for step in ranking.telling:
            alike = ranking.alike[step]
            if not self._is_crowded or len(alike) <= LINES_OF_A_JOB + 1 or step in alike[:LINES_OF_A_JOB]:
                yield from self._lines.of_steps([step], Section.OTHER_STEPS)
            elif alike[0] not in tabled:
                tabled.add(alike[0])
                yield from self._lines.of_job(alike)

    def background(self) -> Iterator[Entry]:
        """Where the other values came from, and those of other failures, of steps in flight and odd ones."""
        case = self._case
        if case.steps:
            yield from self._lines.of_steps(case.trail.background, Section.BACKGROUND)
            yield from self._lines.of_steps(last_nodes(case.trail.run), Section.BACKGROUND)
            for other in list(self._lines.writer.traced.values()):
                yield from self._lines.of_steps(other.trail.causes, Section.BACKGROUND)
            for step in [*case.in_flight[:2], *(one.step for one in case.striking[:3])]:
                yield from self._lines.of_steps(case.trail.follow(case.origins, [step]), Section.BACKGROUND)

    def lone(self) -> Iterator[Entry]:
        return self._lines.of_steps(self._case.ranking.lone if self._case.steps else (), Section.OTHER_STEPS)

    def surroundings(self) -> Iterator[Entry]:
        yield from [*self.header, *self._summary, *self._notices[:10], *self._diffs[:1]]
        yield from map(self._lines.of_failure, self._case.failures[:10])

    def examples(self) -> Iterator[Entry]:
        """The last steps, and one of each job and outcome. Only a short run has a line for every step."""
        case = self._case
        if case.steps:
            steps, routine = case.ranking.steps, (step for step, odd in case.odd.items() if odd.is_routine)
            yield from self._lines.of_steps(
                islice(self._action_lines.actions, MOST_EXAMPLES), Section.ACTIONS
            )
            yield from self._lines.of_steps(steps[:-4:-1], Section.OTHER_STEPS)
            yield from self._lines.of_steps({step.name: step for step in routine}.values(), Section.ROUTINE)
            yield from self._lines.of_steps(case.ranking.examples[:MOST_EXAMPLES], Section.OTHER_STEPS)
            yield from self._lines.of_steps(
                steps[::-1] * (len(steps) <= MOST_FOR_A_LINE_EACH), Section.OTHER_STEPS
            )
        yield from [*map(self._lines.of_failure, case.failures[:100]), *self._diffs]

    def sessions(self) -> Iterator[Entry]:
        """Of the steps with lines, and any child that ended badly."""
        logs = self._recording.sessions.values()
        failed = [log for log in logs if log.closed and (log.closed.exit_code or log.closed.signal)]
        used = [step.session for step in self._lines.steps if self._lines.has_line(step)]
        for log in dict.fromkeys(
            [*used, *(incident.step.session for incident in self._lines.failures), *failed]
        ):
            if log not in self._sessions:
                self._sessions[log] = line_entry(
                    partial(session_line, log), Section.SESSIONS, log.info.started
                )
            yield self._sessions[log]

    def functions(self) -> list[Entry]:
        return self._functions

    def notices(self) -> list[Entry]:
        return self._notices

    def stacks(self) -> list[Entry]:
        return self._stacks

    def shown(self) -> list[Entry]:
        """The failures and steps that are on the page already."""
        entries = (*self._exit, *self._lines.failures.values(), *self._lines.steps.values())
        return sorted((entry for entry in entries if entry in self._page), key=lambda entry: entry.place[0])

    def are_all_shown(self) -> bool:
        """Each step and failure that the plan asked for has a line."""
        return all(
            entry in self._page for entry in (*self._lines.steps.values(), *self._lines.failures.values())
        )

    def _left_out(self) -> str:
        """Until the page is laid out, this is the longest it could be, so that room is kept for it."""
        page, done = self._page, self.is_laid_out
        failures = [incident for incident, entry in self._lines.failures.items() if done and entry in page]
        shown = {*filter(self._lines.has_line, self._lines.steps), *self._lines.in_rows()} if done else set()
        shown |= {incident.step for incident in failures if incident.step.tag == "error"}
        own = sum(step.session.info.id in self._recording.sessions for step in shown)
        missing = {
            "failure": len(self._case.failures) - len(failures),
            "notice": sum(not done or entry not in page for entry in self._notices),
            "git diff": sum(not done or entry not in page for entry in self._diffs),
        }
        others = [counted(count, noun) for noun, count in missing.items() if count]
        return header.left_out(self._recording.session.info.id, len(self._recording.steps) - own, others)


def _notice(text: str, room: int) -> str:
    return f"notice: {clip(text, 3 * room)}"
