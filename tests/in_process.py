"""Records in the test's own process, with a state of its own. No library or interpreter hook is patched."""

import contextlib

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from agentlog import settings
from agentlog.capture import lifecycle, switch
from agentlog.capture.crashes import hooks
from agentlog.capture.spans.foreign import ForeignSpanProcessor
from agentlog.capture.state import recorder
from agentlog.journal import reader, store
from agentlog.journal.writer import Journal


class InProcessRun:
    def __init__(self, folder):
        info = lifecycle.describe_session(root=True)
        journal = Journal(store.launch_folder(folder, info.id, info.started), settings.current().max_bytes)
        self.state = recorder.RecorderState(journal)
        self.state.own_session = self.state.new_session(info)
        self.exported = InMemorySpanExporter()
        self.provider = self.state.providers.chosen = TracerProvider(shutdown_on_exit=False)
        self.provider.add_span_processor(ForeignSpanProcessor(exports=False))
        self.provider.add_span_processor(SimpleSpanProcessor(self.exported))
        self.state.providers.joined.add(self.provider)

    def recording(self):
        return reader.read(self.state.journal.launch)

    def steps(self):
        return self.recording().steps


@contextlib.contextmanager
def recording_in_process(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hooks, "install", lambda: None)  # They would outlive the test, in pytest's process.
        run = InProcessRun(folder)
        patch.setattr(recorder, "state", run.state)
        patch.setattr(switch, "on", True)
        try:
            yield run
        finally:
            run.state.journal.let_go()
