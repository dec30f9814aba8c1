"""Starts the recording of calls or a probe inside a replayed program, and saves it however that ends."""

from __future__ import annotations

import signal
from collections.abc import Callable

from agentlog.capture.calls.process_calls import process_calls
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog.originals import os
from agentlog.replay.playback.probe_tracer import ProbeTracer
from agentlog.replay.watch import Watch


def begin(watch: Watch) -> None:
    end: Callable[[], None]
    if watch.probe is None:
        process_calls.begin_for_replay()
        end = process_calls.end
    else:
        end = ProbeTracer(watch.probe).end

    def end_and_die(number: int, _: object) -> None:
        with contained("saving the calls"):
            end()
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    recorder.state.before_close.insert(0, end)
    # This is how a program that never ends is stopped, and its last calls are the ones that matter.
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, end_and_die)
