"""One set of recorded calls, indexed by caller, by line and by function."""

from __future__ import annotations

import bisect
import functools
import re
from collections import defaultdict

from agentlog.analysis.failures import Incident
from agentlog.journal import calls, suites
from agentlog.journal.calls import GAP, Call, CallSet, Function, Statement
from agentlog.journal.recording import Recording, SessionLog
from agentlog.journal.records import Calls
from agentlog.values import Descriptor

_NO_STATEMENT = Statement()
_STRING = re.compile(r"""(?<![fF\w])[rbuRBU]{,2}("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.[^\W\d]\w*)*")


class CallGraph:
    def __init__(self, found: CallSet, session: SessionLog) -> None:
        self.functions, self.calls, self.notes, self.session = (
            found.functions,
            found.calls,
            found.notes,
            session,
        )
        self.by_id = {call.id: call for call in found.calls}
        self.children: dict[int, list[Call]] = defaultdict(list)
        """Under 0, those whose caller was not recorded."""
        self.of_function: dict[int, list[Call]] = defaultdict(list)
        for call in found.calls:
            if call.parent not in self.by_id or call.parent >= call.id:
                call.parent = 0
            self.children[call.parent].append(call)
            self.of_function[call.function].append(call)

    def function(self, call: Call) -> Function:
        return self.functions[call.function]

    def statement(self, call: Call, index: int) -> Statement:
        return self.function(call).statements.get(call.lines[index].line, _NO_STATEMENT)

    def calling_line(self, call: Call) -> int:
        """The index of the caller's line that made the call; -1 if it has none."""
        lines = self.by_id[call.parent].lines if call.parent else []
        return bisect.bisect_left(lines, call.id, key=lambda line: line.after) - 1

    def made_by(self, call: Call, index: int) -> list[Call]:
        children = self.children.get(call.id, [])
        bounds = [
            bisect.bisect_right(children, line.after, key=_id) for line in call.lines[index : index + 2]
        ]
        return children[bounds[0] : bounds[1] if bounds[1:] else None]

    def last_line(self, call: Call) -> int:
        """The index of the last that was recorded; -1 if there is none."""
        return next((at for at in reversed(range(len(call.lines))) if call.lines[at].line != GAP), -1)

    def variables(self, call: Call, index: int) -> dict[str, Descriptor]:
        """Those that the call has set, after that line. The latest to change comes first."""
        found: dict[str, Descriptor] = {}
        is_past_gap = False
        for line in reversed(call.lines[: index + 1]):
            # After a gap all variables are read again, but no attributes.
            known = (name for name in line.changed if name not in found and not (is_past_gap and "." in name))
            found |= {name: line.changed[name] for name in known}
            is_past_gap |= line.line == GAP
        return found


def graphs_of(recording: Recording, incident: Incident | None) -> list[CallGraph]:
    """Those of the incident's test, or else of the session, or else of its latest descendant with any."""
    test = suites.enclosing_test(recording, incident.step.session) if incident else None
    logs = [test or (incident.step.session if incident else recording.session), recording.session]
    if test is None:
        logs += reversed(recording.sessions.values())
    log = next((log for log in logs if log.calls), None)
    return [_graph(record, log) for record in log.calls] if log else []


@functools.lru_cache(maxsize=4096)
def names_in(code: str) -> tuple[str, ...]:
    """The names and dotted names that a statement mentions."""
    return tuple(dict.fromkeys(_NAME.findall(_STRING.sub("", code))))


def _graph(record: Calls, log: SessionLog) -> CallGraph:
    return CallGraph(calls.decode(record), log)


def _id(call: Call) -> int:
    return call.id
