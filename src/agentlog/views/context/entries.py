"""The entries that a context can have, by kind of evidence. Each is made once, the most telling first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from agentlog.analysis.agent_runs import calls_within, last_nodes
from agentlog.analysis.errors import errors_in, failure_identity, is_on_purpose
from agentlog.analysis.failures import Incident, is_an_attempt
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.step_tree import lineage
from agentlog.analysis.symptoms import frames_at_exit
from agentlog.analysis.tasks.last_results import has_passed_since
from agentlog.journal.recording import SessionLog, Step
from agentlog.short_text import clip, compact, counted
from agentlog.views.brevity import LEAST_SHARE
from agentlog.views.context import header, opening, task_lines
from agentlog.views.context.action_lines import ActionLines
from agentlog.views.context.error_lines import error_line, exit_line
from agentlog.views.context.function_lines import function_line
from agentlog.views.context.line import USUAL_ROOM, Line
from agentlog.views.context.page import Entry, Page
from agentlog.views.context.stacks import stack_line, thread_stacks
from agentlog.views.context.step_lines import diff_line, session_line
from agentlog.views.context.step_writer import ROOM_OF_A_ROW, StepWriter, are_alike
from agentlog.views.context.terse import is_told_by, terse_error, without_arguments, without_values
from agentlog.views.staleness import changed_line, edited_since, recorded

if TYPE_CHECKING:
    from agentlog.analysis.origins.links import Origin

TOKENS_OF_A_LINE = 60
LINES_OF_A_JOB = 2
MOST_IN_A_TABLE = 100
ROWS_OF_A_ROUTINE = 12
"""A job with more calls than a table holds is only sampled, and a few rows show it as well as many."""
MOST_EXAMPLES = 24
MOST_IN_A_SHORT_RUN = 14
MOST_FOR_A_LINE_EACH = 60
MOST_TRACED_FAILURES = 3
MOST_TRACED_TESTS = 10


class Section(IntEnum):
    TITLE = auto()
    TASKS = auto()
    STATE = auto()
    NOTICES = auto()
    GAP = auto()
    STOPPED_IN = auto()
    STACKS = auto()
    FAILURE = auto()
    CAUSES = auto()
    FUNCTIONS = auto()
    IN_FLIGHT = auto()
    ACTIONS = auto()
    ODD = auto()
    OTHER_TASKS = auto()
    OTHER_FAILURES = auto()
    BACKGROUND = auto()
    OTHER_STEPS = auto()
    CALLS = auto()
    ROUTINE = auto()
    DIFF = auto()
    SESSIONS = auto()
    LEFT_OUT = auto()


def is_crowded(case: Investigation, page: Page) -> bool:
    """The page has no space for a line each."""
    return len(case.steps) * TOKENS_OF_A_LINE > page.budget


class Entries:
    def __init__(self, case: Investigation, page: Page, *, is_tight: bool) -> None:
        self._case, self._recording, self._page = case, case.recording, page
        self._is_crowded, self._is_tight = is_crowded(case, page), is_tight
        self._steps: dict[Step, Entry] = {}
        self._tables: dict[Step, tuple[Entry, list[Step]]] = {}
        """By the most telling step of the job."""
        self._failures: dict[Incident, Entry] = {}
        self._sessions: dict[SessionLog, Entry] = {}
        self._action_lines = ActionLines(case)
        self._writer = StepWriter(
            case, self._action_lines, self._text_of, self._error_text_of, is_tight=self._is_tight
        )
        self._was_stopped = bool(case.symptom and case.symptom.kind == "ending")
        states = {git.diff: git for log in case.recording.sessions.values() if (git := log.info.git)}
        self._diffs = _lines(diff_line, [git for git in reversed(states.values()) if git.diff], Section.DIFF)
        self._exit: list[Entry] = []
        if self._was_stopped and (frames := frames_at_exit(home := case.recording.session)):
            self._sessions[home] = _line(partial(exit_line, home, frames), Section.FAILURE, 0)
            self._exit = [self._sessions[home]]
        self._stacks = _lines(stack_line, thread_stacks(case.recording), Section.STACKS)
        self._functions = _lines(function_line, case.suspects, Section.FUNCTIONS)
        self._notices = [
            _comment(partial(_notice, text), Section.NOTICES, position)
            for position, text in enumerate(header.notices(case.recording))
        ]
        self._summary = [
            _comment(write, Section.TASKS, position)
            for position, write in enumerate(task_lines.summary(case))
        ]
        self.header = list(self._header())
        self.last = _comment(lambda _: self._left_out(), Section.LEFT_OUT)
        self.is_laid_out = False

    def symptom(self) -> Iterator[Entry]:
        """The failure, or where the run was when it was stopped."""
        if self._was_stopped:
            yield from islice(self.in_flight(), 1)
        yield from [*self._stacks[:1], *self._exit]
        yield from map(self._of_failure, filter(None, [self._case.incident]))
        symptom, group = self._case.symptom, self._case.own_group
        yield from self._of_steps(filter(None, [symptom.step if symptom else None]), Section.FAILURE)
        yield from self._of_steps(filter(None, [group and group[1]]), Section.CAUSES)

    def task_summary(self) -> list[Entry]:
        return self._summary

    def task_examples(self) -> Iterator[Entry]:
        """Of each group of failed tasks."""
        incidents = {failure_identity(one.failure.error): one for one in self._case.failures}
        for step in task_lines.examples(self._case.grouping) if self._case.grouping else ():
            yield from self._of_steps([step], Section.OTHER_TASKS)
            if step.failure and (incident := incidents.get(failure_identity(step.failure.error))):
                yield self._of_failure(incident)

    def has_causes(self) -> bool:
        return self._case.incident is not None and bool(self._case.trail.causes)

    def causes(self) -> Iterator[Entry]:
        """A request that was put together wrongly comes first, as what follows from it is odd in turn."""
        for logged in self._case.logged_before_the_exit[:1]:
            yield self._of_failure(logged)
            there = self._writer.traced.get(logged) or self._case.about(logged)
            yield from self._of_steps(there.trail.causes, Section.CAUSES)
        causes = self._case.trail.causes if self._case.steps else []
        wrong = [
            one for one in self._case.request_findings if not {*causes}.isdisjoint((one.step, *one.others))
        ]
        wrong = wrong or [one for one in self._case.request_findings if one.step in self._case.trail.run][:1]
        leading = [step for one in wrong for step in (one.step, *reversed(one.others))]
        is_looping = any(map(self._writer.loop_of, causes))
        rounds = [one.step for one in self._writer.untold() if is_looping and one.is_loop][:4]
        # A failure that was swallowed on the way has the frame in which the bug most likely is.
        swallowed = [one for one in self._case.standing_failures if not self._is_in_the_symptom(one)]
        on_the_way = {*causes} - {*self._case.trail.unlike}
        swallowed = [one for one in swallowed if not on_the_way.isdisjoint(one.crossed)][:1]
        failed = [step for one in swallowed for step in one.crossed if step in causes]
        yield from self._of_steps(dict.fromkeys([*leading, *failed]), Section.CAUSES)
        yield from map(self._of_failure, swallowed)
        # A tool's line has its arguments, so the model call that only asked for it can wait.
        askers = (
            {self._case.origins.asker(step) for step in causes} - {*self._case.trail.sources}
            if causes
            else ()
        )
        tries = [
            one for step in causes[:3] if step.tag == "tool" and (one := self._case.actions.other_try(step))
        ]
        # What a tool gave, or raised, most often stems from the last call that it made.
        tools = (step for step in causes[:3] if step.tag == "tool")
        inner = [one for tool in tools for one in calls_within(tool, self._case.steps)[-1:]]
        # A tool that caught the failure gave something in its place.
        around = lineage(self._case.trail.raised_in)
        catchers = [step for step in around if step.tag == "tool" and step.status == "ok"]
        nearest = (*catchers[:1], *causes[:3], *inner[:1], *tries[:1], *causes[3:], *rounds)
        rest = [step for step in dict.fromkeys(nearest) if step not in leading]
        yield from self._of_steps(sorted(rest, key=lambda step: step in askers), Section.CAUSES)

    def near_causes(self) -> Iterator[Entry]:
        """A model has its whole conversation before it, so the last turns of a long one are no likelier."""
        case = self._case
        read = (
            case.trail.only_read - {*case.trail.sources} if len(case.steps) > MOST_IN_A_SHORT_RUN else set()
        )
        read -= {step for one in case.request_findings for step in (one.step, *one.others)}
        far = [step for step in read if step.status == "ok" and step not in case.odd]
        return (entry for entry in self.causes() if entry not in map(self._steps.get, far))

    def next_to_the_failure(self) -> Iterator[Entry]:
        return self._of_steps([*self._case.last_words, *self._case.aftermath], Section.CAUSES)

    def in_flight(self) -> Iterator[Entry]:
        return self._of_steps(
            self._case.in_flight, Section.STOPPED_IN if self._was_stopped else Section.IN_FLIGHT
        )

    def mentions(self) -> Iterator[Entry]:
        """The steps that hold the value which was asked about."""
        return self._of_steps(self._action_lines.mentions, Section.CAUSES)

    def given_to_writer(self) -> Iterator[Entry]:
        trail = self._case.value_trail
        return self._of_steps(trail.given if trail else (), Section.CAUSES)

    def actions(self) -> Iterator[Entry]:
        """Those that a model asked for. The program's own calls may be routine, so they come later."""
        chosen = (step for step in self._action_lines.actions if self._case.origins.asker(step))
        return self._of_steps(chosen, Section.ACTIONS)

    def actions_in_question(self) -> Iterable[Entry]:
        """After a failed check, only each tool's newest, which leaves room for the trail."""
        if not self._action_lines.are_in_question:
            return ()
        tools = {step.name for step in self._action_lines.actions}
        return islice(self.actions(), len(tools) if self._case.symptom else None)

    def odd(self) -> Iterator[Entry]:
        steps = (step for one in self._writer.untold() for step in (one.step, *one.witnesses))
        return self._of_steps(steps, Section.ODD)

    def failures(self) -> Iterator[Entry]:
        """Those that no retry put right. One on the trail is early, and one shown as a cause is last."""
        incident, causes = self._case.incident, {*self._case.trail.causes}

        def lateness(one: Incident) -> tuple[bool, ...]:
            return one is not incident, self._is_in_the_symptom(one), causes.isdisjoint(one.crossed)

        routine = {one for one in self._case.routine_failures if causes.isdisjoint(one.crossed)}
        telling = (one for one in self._case.standing_failures if one not in routine)
        return map(self._of_failure, sorted(telling, key=lateness))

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
                yield from self._of_steps([step], Section.OTHER_STEPS)
            elif alike[0] not in tabled:
                tabled.add(alike[0])
                yield from self._of_job(alike)

    def background(self) -> Iterator[Entry]:
        """Where the other values came from, and those of other failures, of steps in flight and odd ones."""
        case = self._case
        if case.steps:
            yield from self._of_steps(case.trail.background, Section.BACKGROUND)
            yield from self._of_steps(last_nodes(case.trail.run), Section.BACKGROUND)
            for other in list(self._writer.traced.values()):
                yield from self._of_steps(other.trail.causes, Section.BACKGROUND)
            for step in [*case.in_flight[:2], *(one.step for one in case.striking[:3])]:
                yield from self._of_steps(case.trail.follow(case.origins, [step]), Section.BACKGROUND)

    def lone(self) -> Iterator[Entry]:
        return self._of_steps(self._case.ranking.lone if self._case.steps else (), Section.OTHER_STEPS)

    def surroundings(self) -> Iterator[Entry]:
        yield from [*self.header, *self._summary, *self._notices[:10], *self._diffs[:1]]
        yield from map(self._of_failure, self._case.failures[:10])

    def examples(self) -> Iterator[Entry]:
        """The last steps, and one of each job and outcome. Only a short run has a line for every step."""
        case = self._case
        if case.steps:
            steps, routine = case.ranking.steps, (step for step, odd in case.odd.items() if odd.is_routine)
            yield from self._of_steps(islice(self._action_lines.actions, MOST_EXAMPLES), Section.ACTIONS)
            yield from self._of_steps(steps[:-4:-1], Section.OTHER_STEPS)
            yield from self._of_steps({step.name: step for step in routine}.values(), Section.ROUTINE)
            yield from self._of_steps(case.ranking.examples[:MOST_EXAMPLES], Section.OTHER_STEPS)
            yield from self._of_steps(steps[::-1] * (len(steps) <= MOST_FOR_A_LINE_EACH), Section.OTHER_STEPS)
        yield from [*map(self._of_failure, case.failures[:100]), *self._diffs]

    def sessions(self) -> Iterator[Entry]:
        """Of the steps with lines, and any child that ended badly."""
        logs = self._recording.sessions.values()
        failed = [log for log in logs if log.closed and (log.closed.exit_code or log.closed.signal)]
        used = [step.session for step in self._steps if self._has_line(step)]
        for log in dict.fromkeys([*used, *(incident.step.session for incident in self._failures), *failed]):
            if log not in self._sessions:
                self._sessions[log] = _line(partial(session_line, log), Section.SESSIONS, log.info.started)
            yield self._sessions[log]

    def functions(self) -> list[Entry]:
        return self._functions

    def notices(self) -> list[Entry]:
        return self._notices

    def stacks(self) -> list[Entry]:
        return self._stacks

    def shown(self) -> list[Entry]:
        """The failures and steps that are on the page already."""
        entries = (*self._exit, *self._failures.values(), *self._steps.values())
        return sorted((entry for entry in entries if entry in self._page), key=lambda entry: entry.place[0])

    def are_all_shown(self) -> bool:
        """Each step and failure that the plan asked for has a line."""
        return all(entry in self._page for entry in (*self._steps.values(), *self._failures.values()))

    def _header(self) -> Iterator[Entry]:
        recording = self._recording
        yield _comment(lambda _: opening.title(recording.session.info.id), Section.TITLE)
        yield Entry(lambda _: "\n", (Section.GAP, 0))
        if git := recording.session.info.git:
            yield _comment(partial(header.git_state, git), Section.STATE, 1)
        is_whole_run = recording.steps and self._case.steps is recording.steps
        calls = self._case.jobs.model_calls if is_whole_run else recording.steps
        least = USUAL_ROOM if self._is_tight else LEAST_SHARE
        yield _comment(
            partial(header.token_use, header.use_by_model(recording, calls), least), Section.STATE, 2
        )
        changed = changed_line(self._case.incident)
        edited = None if changed else edited_since(self._case.incident)
        facts = (
            self._action_lines.about(),
            task_lines.own_outcome(recording),
            header.ending(recording.session),
            recorded(recording),
            "changed since: this test passed when it last ran" if has_passed_since(recording) else None,
            changed and f"changed since: the failing line, {changed}",
            edited and f"saved since: {edited}",
        )
        for position, fact in enumerate(filter(None, facts), 3):
            yield _comment(partial(lambda text, _: text, fact), Section.STATE, position)

    def _is_in_the_symptom(self, other: Incident) -> bool:
        incident, error = self._case.incident, other.failure.error
        shown = errors_in(incident.failure.error) if incident else []
        return any((each.type, each.message) == (error.type, error.message) for each in shown)

    def _is_in_passing(self, failure: Incident, room: int) -> bool:
        """A retry ended it. Or it is a refusal that was caught before a crash, whose causes need the room."""
        case = self._case
        has_crashed = case.incident is not None and case.incident.ended_run
        is_a_refusal = failure.how is None and failure.was_handled and is_on_purpose(failure.root_error)
        if failure.was_retried or not (has_crashed and is_a_refusal and room < USUAL_ROOM):
            return failure.was_retried
        near = {*case.trail.causes} - {*case.trail.unlike} - case.trail.only_read
        around = (step for one in failure.all_steps for step in lineage(one))
        return near.isdisjoint(around) and not self._is_in_the_symptom(failure)

    def _has_line(self, step: Step) -> bool:
        return step in self._steps and self._steps[step] in self._page

    def _text_of(self, step: Step) -> str:
        return self._steps[step].text if self._has_line(step) else ""

    def _is_told(self, step: Step) -> bool:
        """In a small budget, one line does for equal calls."""
        if not self._is_tight or self._has_line(step) or step in self._writer.in_full:
            return False
        if self._writer.only_asks(step) or self._is_on_the_error_line(step):
            return True
        return any(self._has_line(other) and are_alike(other, step) for other in self._steps)

    def _is_on_the_error_line(self, step: Step) -> bool:
        """A tool that raised in its own frame, whose locals on the page are still its arguments."""
        incident = self._case.incident
        if incident not in self._failures or step is not incident.innermost or step in self._case.odd:
            return False
        return is_told_by(step, incident.failure.error, self._failures[incident].text)

    def _error_text_of(self, step: Step) -> str:
        lines = (entry.text for incident, entry in self._failures.items() if step in incident.all_steps)
        return "".join(lines)

    def _in_rows(self) -> set[Step]:
        tables = self._tables.values()
        return {step for entry, steps in tables for step in steps[: entry.room // ROOM_OF_A_ROW]}

    def _of_steps(self, steps: Iterable[Step], section: Section) -> Iterator[Entry]:
        """A step that is on the page stays in its section."""
        in_rows = self._in_rows() if section >= Section.OTHER_STEPS else ()
        for step in steps:
            is_on_another_line = (step.failure and step.tag == "error") or (step.end and is_an_attempt(step))
            if not (is_on_another_line or step in in_rows or self._is_told(step)):
                if not self._has_line(step):
                    write = partial(self._writer.line, step)
                    self._steps[step] = _line(write, section, step.started, step.number)
                yield self._steps[step]

    def _of_job(self, alike: list[Step]) -> Iterator[Entry]:
        """One line for those of the steps that have none. The more room it has, the more of them."""
        if alike[0] not in self._tables or self._tables[alike[0]][0] not in self._page:
            steps = [step for step in alike if not (self._has_line(step) or self._is_told(step))]
            steps = steps[:ROWS_OF_A_ROUTINE] if len(alike) > MOST_IN_A_TABLE else steps
            if len(steps) < 2:
                return
            write = partial(self._writer.line_with_rows, steps)
            self._tables[alike[0]] = _line(write, Section.CALLS, steps[0].started), steps
        yield self._tables[alike[0]][0]

    def _of_failure(self, incident: Incident) -> Entry:
        if incident not in self._failures:
            position, origins = len(self._failures), []
            most = MOST_TRACED_TESTS if incident.tests else MOST_TRACED_FAILURES
            if position < most and not incident.was_retried:
                self._writer.traced[incident] = self._case.about(incident)
                origins = self._writer.traced[incident].trail.origins
            is_symptom = incident is self._case.incident
            section = Section.FAILURE if is_symptom else Section.OTHER_FAILURES
            self._failures[incident] = _line(
                partial(self._error_line, incident, origins),
                Section.ROUTINE if incident.was_retried else section,
                position,
            )
        return self._failures[incident]

    def _error_line(self, incident: Incident, origins: list[Origin], room: int) -> Line:
        is_symptom = incident is self._case.incident
        was_caught = self._case.was_survived if is_symptom else not self._is_in_the_symptom(incident)
        line = error_line(incident, self._recording.session, room, origins, was_caught)
        if self._is_tight and self._page.is_small() and self._is_in_passing(incident, room):
            line = without_values(line)
        if incident in self._case.fallen_back_from:
            line["resolved"] = True
        if self._page.is_small() and not is_symptom:
            line = without_arguments(line, self._text_of(incident.innermost))
        return terse_error(line) if self._is_tight else line

    def _left_out(self) -> str:
        """Until the page is laid out, this is the longest it could be, so that room is kept for it."""
        page, done = self._page, self.is_laid_out
        failures = [incident for incident, entry in self._failures.items() if done and entry in page]
        shown = {*filter(self._has_line, self._steps), *self._in_rows()} if done else set()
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


def _comment(write: Callable[[int], str], section: Section, position: int = 0) -> Entry:
    return Entry(lambda room: header.comment(write(room)), (section, position))


def _line(write: Callable[[int], Line], section: Section, *position: int) -> Entry:
    return Entry(lambda room: compact(write(room)) + "\n", (section, *position))


def _lines(write: Callable[[Any, int], Line], items: Iterable[Any], section: Section) -> list[Entry]:
    return [_line(partial(write, item), section, position) for position, item in enumerate(items)]
