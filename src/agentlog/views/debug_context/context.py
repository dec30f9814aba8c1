"""The context: the few steps that explain a failure, within a token budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from functools import partial

from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Git
from agentlog.views.brevity import brief_data, clip, compact
from agentlog.views.debug_context import header
from agentlog.views.debug_context.budget import LEAST_ROOM, Entry, Page
from agentlog.views.debug_context.error_lines import error_line
from agentlog.views.debug_context.lines import (
    USUAL_ROOM,
    Line,
    diff_line,
    origin_items,
    session_line,
    step_line,
)
from agentlog.views.debug_context.selection import select
from agentlog.views.debug_context.stacks import stack_line, thread_stacks
from agentlog.views.failures import Incident

BRIEF_ROOM = 48
AMPLE_ROOM = 480


class Section(IntEnum):
    TITLE = auto()
    NOTICES = auto()
    GAP = auto()
    STOPPED_IN = auto()
    STACKS = auto()
    FAILURE = auto()
    CAUSES = auto()
    IN_FLIGHT = auto()
    ODD = auto()
    OTHER_FAILURES = auto()
    BACKGROUND = auto()
    RECENT = auto()
    DIFF = auto()
    SESSIONS = auto()
    LEFT_OUT = auto()


def render_context(recording: Recording, max_tokens: int) -> str:
    return _Context(recording, max_tokens).render()


class _Context:
    def __init__(self, recording: Recording, max_tokens: int) -> None:
        self._recording = recording
        self._chosen = select(recording)
        self._page = Page(max_tokens)
        self._steps: dict[Step, Entry] = {}
        self._failures: dict[Incident, Entry] = {}
        self._diffs = list(self._diff_entries())
        self._sessions: dict[SessionLog, Entry] = {}
        self._notices = [
            _comment(partial(_notice, text), Section.NOTICES, position)
            for position, text in enumerate(header.notices(recording))
        ]
        self._is_laid_out = False

    def render(self) -> str:
        page, chosen = self._page, self._chosen
        title, *state = self._header()
        last = _comment(lambda _: self._left_out(), Section.LEFT_OUT)
        for entry in (title, last, *state):
            page.show(entry, LEAST_ROOM)
        self._show_evidence(state)
        self._show_steps(chosen.steps[:-4:-1], Section.RECENT, BRIEF_ROOM)
        self._show_steps(chosen.distinct_steps()[:20], Section.RECENT, BRIEF_ROOM)
        page.show_each(self._diffs[:1], USUAL_ROOM)
        page.show_each(self._session_entries(self._steps), BRIEF_ROOM)
        self._widen_evidence(AMPLE_ROOM)
        page.show_each(self._failure_entries(chosen.failures), BRIEF_ROOM)
        self._show_steps(chosen.odd, Section.ODD, BRIEF_ROOM, most=10)
        self._show_steps(reversed(chosen.steps), Section.RECENT, BRIEF_ROOM)
        page.show_each(self._diffs, BRIEF_ROOM)
        page.show_each(self._session_entries(chosen.steps[::-1]), BRIEF_ROOM)
        self._is_laid_out = True
        page.rewrite(last)
        page.fill()
        if page.has_spare(0.15):
            # Lines too long for their usual room are better cut hard than left out.
            self._show_steps(reversed(chosen.steps), Section.RECENT, LEAST_ROOM)
            page.show_each(
                [*self._failure_entries(chosen.failures[:10]), *self._notices[:10], *self._diffs], LEAST_ROOM
            )
            page.rewrite(last)
            page.fill()
        return page.text()

    def _show_evidence(self, state: list[Entry]) -> None:
        """Many lines in brief come before one in full, so each kind of evidence is visited more than once."""
        page, chosen = self._page, self._chosen
        lead = list(self._failure_entries(chosen.leading_failures[:1]))
        flight = Section.STOPPED_IN if chosen.was_stopped else Section.IN_FLIGHT
        if chosen.was_stopped:
            self._show_steps(chosen.in_flight, flight, BRIEF_ROOM, most=1)
        stacks = list(self._stack_entries())
        page.show_each(stacks[:1], BRIEF_ROOM)
        for entry in lead:
            page.show(entry, BRIEF_ROOM // 3)
        for entry in state:
            page.show(entry, BRIEF_ROOM // 2)
        page.show_each(lead, BRIEF_ROOM)
        page.show_each(self._notices[:2], BRIEF_ROOM)
        self._show_steps(chosen.causes, Section.CAUSES, BRIEF_ROOM, most=5)
        self._show_steps(chosen.in_flight, flight, BRIEF_ROOM, most=2)
        if chosen.causes:
            self._widen_evidence(USUAL_ROOM // 2)
        self._show_steps(chosen.striking(1 if lead else 3), Section.ODD, BRIEF_ROOM)
        page.show_each(self._failure_entries(chosen.leading_failures[:2]), BRIEF_ROOM)
        self._widen_evidence(USUAL_ROOM // 2)
        if not chosen.causes:
            self._show_steps(chosen.background, Section.BACKGROUND, BRIEF_ROOM, most=2)
            self._show_steps(chosen.distinct_steps(), Section.RECENT, BRIEF_ROOM, most=2)
        self._show_steps(chosen.causes, Section.CAUSES, BRIEF_ROOM)
        page.show_each(lead, USUAL_ROOM)
        page.show_each(stacks, USUAL_ROOM)
        self._widen_evidence(USUAL_ROOM, until=Section.CAUSES)
        self._show_steps(chosen.in_flight, flight, BRIEF_ROOM, most=20)
        page.show_each(self._failure_entries(chosen.failures[:10]), BRIEF_ROOM)
        self._show_steps(chosen.distinct_oddities(), Section.ODD, BRIEF_ROOM, most=6)
        self._show_steps(chosen.background, Section.BACKGROUND, BRIEF_ROOM, most=12)
        for entry in (*self._evidence(), *state):
            page.show(entry, USUAL_ROOM)
        page.show_each(self._notices[:10], USUAL_ROOM)

    def _widen_evidence(self, room: int, until: Section = Section.BACKGROUND) -> None:
        for entry in self._evidence():
            if entry.place[0] <= until:
                self._page.show(entry, room)

    def _evidence(self) -> list[Entry]:
        entries = (
            entry for entry in (*self._failures.values(), *self._steps.values()) if entry in self._page
        )
        return sorted((one for one in entries if one.place[0] < Section.RECENT), key=lambda one: one.place[0])

    def _header(self) -> Iterator[Entry]:
        recording = self._recording
        yield _comment(lambda _: header.title(recording), Section.TITLE)
        yield Entry(lambda _: "\n", (Section.GAP, 0))
        if git := recording.session.info.git:
            yield _comment(partial(header.git_state, git), Section.TITLE, 1)
        yield _comment(partial(header.token_use, header.use_by_model(recording)), Section.TITLE, 2)
        if ending := header.ending(recording.session):
            yield _comment(lambda _: ending, Section.TITLE, 3)

    def _left_out(self) -> str:
        """Until the page is laid out, this is the longest it could be, so that room is kept for it."""
        page, done = self._page, self._is_laid_out
        failures = [incident for incident, entry in self._failures.items() if done and entry in page]
        shown = {step for step, entry in self._steps.items() if done and entry in page}
        shown |= {incident.step for incident in failures if incident.step.tag == "error"}
        missing = {
            "failure": len(self._chosen.failures) - (len(failures) if done else 0),
            "notice": sum(not done or entry not in page for entry in self._notices),
            "git diff": sum(not done or entry not in page for entry in self._diffs),
        }
        others = [header.counted(count, noun) for noun, count in missing.items() if count]
        return header.left_out(
            self._recording.session.info.id, len(self._recording.steps) - len(shown), others
        )

    def _show_steps(
        self, steps: Iterable[Step], section: Section, room: int, most: int | None = None
    ) -> None:
        def entries() -> Iterator[Entry]:
            for count, step in enumerate(
                step for step in steps if not (step.failure and step.tag == "error")
            ):
                if count == most:
                    return
                if step not in self._steps or self._steps[step] not in self._page:
                    self._steps[step] = _line(partial(self._step_line, step), section, step.started)
                yield self._steps[step]

        self._page.show_each(entries(), room)

    def _step_line(self, step: Step, room: int) -> Line:
        chosen, home = self._chosen, self._recording.session
        line = step_line(step, home, room, asked_by=chosen.finder.asker(step))
        if oddity := chosen.odd.get(step):
            line["odd"] = clip(oddity.text, 3 * room)
        origins = [origin for origin in chosen.origins.get(step, ()) if origin.by != "asked"]
        if items := origin_items(origins, home, room):
            line["origin"] = items
        if (part := chosen.part_of(step)) is not None and compact(part).strip('"…') not in compact(line):
            line["part"] = brief_data(part, room)
        return line

    def _failure_entries(self, incidents: list[Incident]) -> Iterator[Entry]:
        for position, incident in enumerate(incidents):
            if incident not in self._failures:
                origins = self._chosen.origins.get(incident, ())
                write = partial(error_line, incident, self._recording.session, origins=origins)
                section = Section.OTHER_FAILURES if position or incident.was_mended else Section.FAILURE
                self._failures[incident] = _line(write, section, position)
            yield self._failures[incident]

    def _stack_entries(self) -> Iterator[Entry]:
        for position, stack in enumerate(thread_stacks(self._recording)):
            yield _line(partial(stack_line, stack), Section.STACKS, position)

    def _diff_entries(self) -> Iterator[Entry]:
        """The newest first, each once."""
        states: dict[str, Git] = {}
        for log in reversed(self._recording.sessions.values()):
            if log.info.git and log.info.git.diff:
                states.setdefault(log.info.git.diff, log.info.git)
        return (_line(partial(diff_line, git), Section.DIFF, age) for age, git in enumerate(states.values()))

    def _session_entries(self, steps: Iterable[Step]) -> Iterator[Entry]:
        """For the sessions of these steps, and for any child that ended badly."""
        logs = self._recording.sessions.values()
        failed = [log for log in logs if log.closed and (log.closed.exit_code or log.closed.signal)]
        for log in dict.fromkeys([*(step.session for step in steps), *failed]):
            if log not in self._sessions:
                self._sessions[log] = _line(partial(session_line, log), Section.SESSIONS, log.info.started)
            yield self._sessions[log]


def _notice(text: str, room: int) -> str:
    return f"notice: {clip(text, 3 * room)}"


def _comment(write: Callable[[int], str], section: Section, position: int = 0) -> Entry:
    return Entry(lambda room: header.comment(write(room)), (section, position))


def _line(write: Callable[[int], Line], section: Section, position: int) -> Entry:
    return Entry(lambda room: compact(write(room)) + "\n", (section, position))
