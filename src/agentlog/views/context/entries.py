"""The entries that a context can have, each made once, and which of them are on its page."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from functools import cache, partial
from itertools import islice

from agentlog.analysis.failures import Incident
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Git
from agentlog.short_text import clip, compact, counted
from agentlog.views.brevity import brief_data
from agentlog.views.context import header
from agentlog.views.context.error_lines import error_line
from agentlog.views.context.page import Entry, Page
from agentlog.views.context.selection import Selection
from agentlog.views.context.stacks import stack_line, thread_stacks
from agentlog.views.context.step_lines import (
    CELL_ROOM,
    Line,
    diff_line,
    origin_items,
    session_line,
    step_line,
    step_row,
)

ROOM_OF_A_ROW = 8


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
    OTHER_STEPS = auto()
    CALLS = auto()
    ROUTINE = auto()
    DIFF = auto()
    SESSIONS = auto()
    LEFT_OUT = auto()


class Entries:
    def __init__(self, recording: Recording, chosen: Selection, page: Page) -> None:
        self._recording, self._chosen, self._page = recording, chosen, page
        self._steps: dict[Step, Entry] = {}
        self._tables: dict[Step, tuple[Entry, list[Step]]] = {}
        """By the most telling step of the job."""
        self._failures: dict[Incident, Entry] = {}
        self._sessions: dict[SessionLog, Entry] = {}
        self._led_by_an_error = {step for incident in chosen.failures for step in incident.crossed}
        """The others that failed were folded into a `count`, and have no line with their message."""
        self._row = cache(partial(step_row, home=recording.session))
        self.diffs = list(self._diffs())
        self.notices = [
            _comment(partial(_notice, text), Section.NOTICES, position)
            for position, text in enumerate(header.notices(recording))
        ]
        self.stacks = [
            _line(partial(stack_line, stack), Section.STACKS, position)
            for position, stack in enumerate(thread_stacks(recording))
        ]
        self.last = _comment(lambda _: self._left_out(), Section.LEFT_OUT)
        self.is_laid_out = False

    def header(self) -> Iterator[Entry]:
        recording = self._recording
        yield _comment(lambda _: header.title(recording), Section.TITLE)
        yield Entry(lambda _: "\n", (Section.GAP, 0))
        if git := recording.session.info.git:
            yield _comment(partial(header.git_state, git), Section.TITLE, 1)
        yield _comment(partial(header.token_use, header.use_by_model(recording)), Section.TITLE, 2)
        if ending := header.ending(recording.session):
            yield _comment(lambda _: ending, Section.TITLE, 3)

    def has_line(self, step: Step) -> bool:
        return step in self._steps and self._steps[step] in self._page

    def in_rows(self) -> set[Step]:
        return {
            step for entry, steps in self._tables.values() for step in steps[: entry.room // ROOM_OF_A_ROW]
        }

    def evidence(self, until: Section) -> list[Entry]:
        """The failures and steps on the page, down to that section."""
        entries = (*self._failures.values(), *self._steps.values())
        shown = (entry for entry in entries if entry in self._page and entry.place[0] <= until)
        return sorted(shown, key=lambda entry: entry.place[0])

    def of_step(self, step: Step, section: Section) -> Entry:
        """A step that is on the page stays in its section."""
        if not self.has_line(step):
            self._steps[step] = _line(partial(self._step_line, step), section, step.started)
        return self._steps[step]

    def of_job(self, alike: list[Step]) -> Entry | None:
        """One line for those of the steps that have none. The more room it has, the more of them."""
        if alike[0] not in self._tables or self._tables[alike[0]][0] not in self._page:
            steps = [step for step in alike if not self.has_line(step)]
            if len(steps) < 2:
                return None
            write = partial(self._line_with_rows, steps)
            self._tables[alike[0]] = _line(write, Section.CALLS, steps[0].started), steps
        return self._tables[alike[0]][0]

    def of_failures(self, incidents: list[Incident]) -> Iterator[Entry]:
        for position, incident in enumerate(incidents):
            if incident not in self._failures:
                origins = self._chosen.origins.get(incident, ())
                write = partial(error_line, incident, self._recording.session, origins=origins)
                section = Section.OTHER_FAILURES if position else Section.FAILURE
                self._failures[incident] = _line(
                    write, Section.ROUTINE if incident.was_mended else section, position
                )
            yield self._failures[incident]

    def of_sessions(self, steps: Iterable[Step] | None = None) -> Iterator[Entry]:
        """For the sessions of these steps, by default those with lines, and any child that ended badly."""
        logs = self._recording.sessions.values()
        failed = [log for log in logs if log.closed and (log.closed.exit_code or log.closed.signal)]
        used = (step.session for step in steps or self._steps)
        for log in dict.fromkeys([*(islice(used, 1) if len(logs) == 1 else used), *failed]):
            if log not in self._sessions:
                self._sessions[log] = _line(partial(session_line, log), Section.SESSIONS, log.info.started)
            yield self._sessions[log]

    def _step_line(self, step: Step, room: int) -> Line:
        chosen, home = self._chosen, self._recording.session
        line = step_line(step, home, room, asked_by=chosen.finder.asker(step))
        if step.failure and step not in self._led_by_an_error and (message := step.failure.error.message):
            line["err_msg"] = clip(message, room)
        if oddity := chosen.odd.get(step):
            line["odd"] = clip(oddity.text, 3 * room)
        origins = [origin for origin in chosen.origins.get(step, ()) if origin.by != "asked"]
        if items := origin_items(origins, home, room):
            line["origin"] = items
        if (part := chosen.part_of(step)) is not None and compact(part).strip('"…') not in compact(line):
            line["part"] = brief_data(part, room)
            if "out_end" in line and str(line["part"]).endswith(line["out_end"].lstrip("…")):
                del line["out_end"]
        return line

    def _line_with_rows(self, steps: list[Step], room: int) -> Line:
        first, *others = sorted(steps[: max(2, room // ROOM_OF_A_ROW)], key=lambda step: step.started)
        line = step_line(first, self._recording.session, CELL_ROOM)
        return line | {"more_calls": list(map(self._row, others))}

    def _diffs(self) -> Iterator[Entry]:
        """The newest first, each once."""
        states: dict[str, Git] = {}
        for log in reversed(self._recording.sessions.values()):
            if log.info.git and log.info.git.diff:
                states.setdefault(log.info.git.diff, log.info.git)
        return (_line(partial(diff_line, git), Section.DIFF, age) for age, git in enumerate(states.values()))

    def _left_out(self) -> str:
        """Until the page is laid out, this is the longest it could be, so that room is kept for it."""
        page, done = self._page, self.is_laid_out
        failures = [incident for incident, entry in self._failures.items() if done and entry in page]
        shown = {*filter(self.has_line, self._steps), *self.in_rows()} if done else set()
        shown |= {incident.step for incident in failures if incident.step.tag == "error"}
        missing = {
            "failure": len(self._chosen.failures) - len(failures),
            "notice": sum(not done or entry not in page for entry in self.notices),
            "git diff": sum(not done or entry not in page for entry in self.diffs),
        }
        others = [counted(count, noun) for noun, count in missing.items() if count]
        return header.left_out(
            self._recording.session.info.id, len(self._recording.steps) - len(shown), others
        )


def _notice(text: str, room: int) -> str:
    return f"notice: {clip(text, 3 * room)}"


def _comment(write: Callable[[int], str], section: Section, position: int = 0) -> Entry:
    return Entry(lambda room: header.comment(write(room)), (section, position))


def _line(write: Callable[[int], Line], section: Section, position: int) -> Entry:
    return Entry(lambda room: compact(write(room)) + "\n", (section, position))
