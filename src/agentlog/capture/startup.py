"""The one set-up that the launcher, `agentlog run` and `enable()` all end in."""

from __future__ import annotations

import functools
import os
import pkgutil
import threading
from importlib import metadata
from typing import Any

from opentelemetry import trace
from opentelemetry.sdk.trace import Span, SpanProcessor

from agentlog import faults, settings
from agentlog.capture import conditions, launch, otel_private, preloading, sessions, steps, switch
from agentlog.capture.crashes import hooks
from agentlog.capture.crashes.exception_processor import ExceptionSpanProcessor
from agentlog.capture.export import otlp, providers
from agentlog.capture.spans.foreign import JournalProcessor, RedactingProcessor
from agentlog.faults import contained

DISTRIBUTION = "agentlog-otel"

_lock = threading.RLock()
_started = False
_instrumentors: list[Any] = []


def start() -> None:
    global _started
    with _lock:
        if _started:
            return
        _started = True
        try:
            settings.current()
        except FileNotFoundError:
            faults.say("the working directory is gone; nothing is recorded without an absolute AGENTLOG_DIR")
            return
        with contained("starting"):
            activate()
            if switch.REPLAY_VARIABLE in os.environ:
                # By name, since it is a layer above.
                pkgutil.resolve_name("agentlog.replay.playing.program:begin")()
            for entry in entry_points("opentelemetry_traces_exporter"):
                entry.load()()  # The context exporter, which opens the journal.
            conditions.record()
            providers.follow_global(_processors, switch.is_enabled)
            for need in otel_private.missing():
                faults.notice(f"{need} does not work with this version of OpenTelemetry")
        for entry in entry_points("agentlog_instrumentor"):
            with contained(f"starting {entry.name}"):
                if not is_disabled(entry.name):
                    instrumentor = entry.load()()
                    if not instrumentor.is_instrumented_by_opentelemetry:
                        instrumentor.instrument(skip_dep_check=True)
                    _instrumentors.append(instrumentor)


def stop() -> None:
    global _started
    with _lock:
        _started = switch.on = False
        while _instrumentors:
            instrumentor = _instrumentors.pop()
            with contained("removing a patch"):
                if instrumentor.is_instrumented_by_opentelemetry:
                    instrumentor.uninstrument()


def activate(provider: trace.TracerProvider | None = None) -> bool:
    """What every part needs, also when a user sets parts up by hand. False if the environment says no."""
    if switch.is_forbidden():
        return False
    _prepare_process()
    providers.use(provider)
    switch.on = True
    return True


def entry_points(group: str) -> metadata.EntryPoints:
    return _own_entry_points().select(group=group)


def is_disabled(instrumentor: str) -> bool:
    return not {instrumentor, "*"}.isdisjoint(settings.current().disabled_instrumentors)


@functools.cache
def _own_entry_points() -> metadata.EntryPoints:
    # Only ours: scanning every installed distribution would cost more than the rest of start-up.
    return metadata.distribution(DISTRIBUTION).entry_points


@functools.cache
def _prepare_process() -> None:
    sessions.begin_in_this_process()
    if launch.own_session().info.root:
        faults.report_setting_problems()
    hooks.install()
    preloading.prepare()
    launch.before_close.append(sessions.end_all)
    launch.before_close.append(_flush_private_provider)
    os.register_at_fork(after_in_child=_after_fork)


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()
    with contained("continuing after a fork"):
        sessions.restart_after_fork(steps.current_span_id())


def _flush_private_provider() -> None:
    if provider := providers.private():
        provider.shutdown()


class _WhileOn(ExceptionSpanProcessor):
    """A provider cannot be left, so after `disable()` our processor in it stands idle."""

    def _applies_to(self, span: Span) -> bool:
        return switch.on and super()._applies_to(span)


def _processors(is_private: bool) -> list[SpanProcessor]:
    recording = [_WhileOn(), JournalProcessor()]
    if not is_private or not (exporting := otlp.processors()):
        return recording
    return [*recording, RedactingProcessor(), *exporting]
