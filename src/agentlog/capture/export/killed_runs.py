"""Sends the root span of a run whose program could not, so that its trace is whole and says how it ended."""

from __future__ import annotations

from agentlog.capture.export import otlp
from agentlog.capture.provider import session_spans, tracers
from agentlog.capture.state import recorder
from agentlog.journal import reader
from agentlog.journal.records import Closed
from agentlog.journal.writer import Journal
from agentlog.originals import os


def send_root(journal: Journal, closed: Closed) -> None:
    """For `agentlog run`, before it writes `closed`. For a moment it stands in for the program's process."""
    if not otlp.exporter_names(os.environ) or (run := reader.read(journal.launch)).session.closed:
        return
    own, recorder.state = recorder.state, recorder.RecorderState(journal)
    try:
        session = recorder.state.new_session(run.session.info)
        session.exit_code = closed.exit_code
        if closed.timeout:
            session.stopped_by = f"timed out after {closed.timeout:g} s"
        elif closed.signal:
            session.stopped_by = f"killed by {closed.signal}"
        recorder.state.pid, recorder.state.providers.is_private_exporting = session.info.pid, True
        tracers.use(provider := tracers.make_private(lambda _: otlp.processors()))
        session_spans.finish_for_another_process(session, [step.first.trace for step in run.steps])
        provider.shutdown()
    finally:
        recorder.state = own
