"""The one set-up that the launcher, `agentlog run` and `enable()` all end in."""

from __future__ import annotations

import functools
from typing import Any

from opentelemetry import trace
from opentelemetry.sdk.trace import SpanProcessor

from agentlog import faults, settings
from agentlog.capture import lifecycle, otel_private, progress, sessions, steps, switch
from agentlog.capture.crashes import comprehensions, hooks
from agentlog.capture.export import otlp
from agentlog.capture.provider import session_spans, tracers
from agentlog.capture.spans.foreign import ForeignSpanProcessor
from agentlog.capture.startup import conditions, late_settings, plugins, preload, signal_handlers
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.originals import os


def start() -> None:
    state = recorder.state
    with state.start_lock:
        if state.is_started:
            return
        state.is_started = True
        try:
            settings.current()
        except FileNotFoundError:
            faults.say("the working directory is gone; nothing is recorded without an absolute AGENTLOG_DIR")
            return
        with contained("starting"):
            activate()
            if switch.REPLAY_VARIABLE in os.environ:
                plugins.load("begin replay")()
            plugins.load("open journal")()
            conditions.record()
            tracers.follow_global(_processors, switch.is_enabled)
            otlp.start_metrics()
            for need in otel_private.missing():
                faults.notice(f"{need} does not work with this version of OpenTelemetry")
        for name, integration in _integrations().items():
            with contained(f"starting {name}"):
                if not is_disabled(name):
                    integration.attach()
                    state.attached_integrations.append(integration)


def stop() -> None:
    state = recorder.state
    with state.start_lock:
        state.is_started = switch.on = False
        comprehensions.stop_watching()
        while state.attached_integrations:
            with contained("removing a patch"):
                state.attached_integrations.pop().detach()


def activate(provider: trace.TracerProvider | None = None) -> bool:
    """What every part needs, also when a user sets parts up by hand. False if the environment says no."""
    if switch.is_forbidden():
        return False
    _prepare_process()
    tracers.use(provider)
    comprehensions.watch()
    switch.on = True
    return True


def is_disabled(instrumentor: str) -> bool:
    return not {instrumentor, "*"}.isdisjoint(settings.current().disabled_instrumentors)


def _integrations() -> dict[str, Any]:
    with contained("loading the integrations"):
        return dict(plugins.load("integrations"))
    return {}


@functools.cache
def _prepare_process() -> None:
    sessions.begin_in_this_process()
    if lifecycle.own_session().info.root:
        faults.report_setting_problems()
    hooks.install()
    with contained("wrapping signal handlers"):
        signal_handlers.install()
    late_settings.watch(stop)
    preload.prepare()
    recorder.state.before_close.append(progress.saver.stop)
    recorder.state.before_close.append(sessions.end_all)
    recorder.state.before_close.append(session_spans.finish_all)
    recorder.state.before_close.append(otlp.shut_down)
    recorder.state.providers.place_foreign_span = session_spans.parent_of_foreign_span
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)


@atomic
def _before_fork() -> None:
    with contained("preparing for a fork"):
        session_spans.parent_of_child_process()  # So that the child finds the same one.


@atomic
def _after_fork() -> None:
    with contained("continuing after a fork"):
        recorder.state.providers.process_parent = session_spans.parent_of_child_process()
        sessions.restart_after_fork(steps.current_span_id())


def _processors(is_private: bool) -> list[SpanProcessor]:
    if not is_private:
        session_spans.finish_before_shutdown(trace.get_tracer_provider())
    exporting = otlp.processors() if is_private else []
    recorder.state.providers.is_private_exporting |= bool(exporting)
    return [ForeignSpanProcessor(exports=bool(exporting)), *exporting]
