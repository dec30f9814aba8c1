"""This process's one tracer of calls, and the log of what runs outside any test."""

from __future__ import annotations

from agentlog.capture import lifecycle, switch
from agentlog.capture.calls.call_log import Allowance, CallLog
from agentlog.capture.calls.call_sets import calls_record
from agentlog.capture.calls.call_tracer import CallTracer
from agentlog.capture.state import recorder
from agentlog.originals import os

IN_A_REPLAY = Allowance(lines=1_000_000, keeps_every_call=True)
ON_IMPORT = Allowance(lines=200, keeps_every_call=False, depth=2)


class ProcessCalls:
    def __init__(self) -> None:
        self.tracer = CallTracer()
        self.outside_tests: CallLog | None = None
        self.is_replay = False

    def begin_for_replay(self) -> None:
        self.is_replay = True
        self._begin(IN_A_REPLAY)
        os.register_at_fork(after_in_child=lambda: self._begin(IN_A_REPLAY))

    def begin_for_tests(self, *, is_asked: bool) -> bool:
        """Says whether calls are being recorded. In a replay, that is the replay's choice."""
        if is_asked and self.outside_tests is None and switch.REPLAY_VARIABLE not in os.environ:
            self._begin(ON_IMPORT)
            recorder.state.before_close.append(self.tracer.stop)
        return self.outside_tests is not None

    def end(self) -> None:
        """Writes the calls of a replay, unless each of its tests has had its own."""
        log, is_current = self.outside_tests, self.tracer.log is self.outside_tests
        self.tracer.stop()
        if log is not None and is_current and log.uses:
            lifecycle.own_session().write(calls_record([log]))

    def _begin(self, allowance: Allowance) -> None:
        self.outside_tests = CallLog(allowance)
        self.tracer.switch_to(self.outside_tests)


process_calls = ProcessCalls()
