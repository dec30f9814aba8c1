"""The one set-up that the launcher, `agentlog run` and `enable()` all end in."""

from __future__ import annotations

import functools
import pkgutil
import threading
from typing import Any

from opentelemetry import trace
from opentelemetry.sdk.trace import SpanProcessor

from agentlog import faults, settings
from agentlog.capture import (
    conditions,
    late_settings,
    launch,
    otel_private,
    preloading,
    sessions,
    signal_handlers,
    steps,
    switch,
)
from agentlog.capture.crashes import hooks
from agentlog.capture.export import otlp, providers
from agentlog.capture.spans.foreign import ForeignSpanProcessor
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.originals import os

# By name, since they are layers above.
_BEGIN_REPLAY = "agentlog.replay.playback.program:begin"
_OPEN_JOURNAL = "agentlog_exporters.context_file:open_journal"
_INTEGRATIONS = "agentlog_instrumentors.catalog:INTEGRATIONS"

_lock = threading.RLock()
_started = False
_attached: list[Any] = []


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
                pkgutil.resolve_name(_BEGIN_REPLAY)()
            pkgutil.resolve_name(_OPEN_JOURNAL)()
            conditions.record()
            providers.follow_global(_processors, switch.is_enabled)
            for need in otel_private.missing():
                faults.notice(f"{need} does not work with this version of OpenTelemetry")
        for name, integration in _integrations().items():
            with contained(f"starting {name}"):
                if not is_disabled(name):
                    integration.attach()
                    _attached.append(integration)


def stop() -> None:
    global _started
    with _lock:
        _started = switch.on = False
        while _attached:
            with contained("removing a patch"):
                _attached.pop().detach()


def activate(provider: trace.TracerProvider | None = None) -> bool:
    """What every part needs, also when a user sets parts up by hand. False if the environment says no."""
    if switch.is_forbidden():
        return False
    _prepare_process()
    providers.use(provider)
    switch.on = True
    return True


def is_disabled(instrumentor: str) -> bool:
    return not {instrumentor, "*"}.isdisjoint(settings.current().disabled_instrumentors)


def _integrations() -> dict[str, Any]:
    with contained("loading the integrations"):
        return dict(pkgutil.resolve_name(_INTEGRATIONS))
    return {}


@functools.cache
def _prepare_process() -> None:
    sessions.begin_in_this_process()
    if launch.own_session().info.root:
        faults.report_setting_problems()
    hooks.install()
    with contained("wrapping signal handlers"):
        signal_handlers.install()
    late_settings.watch()
    preloading.prepare()
    launch.before_close.append(sessions.end_all)
    launch.before_close.append(_flush_private_provider)
    os.register_at_fork(after_in_child=_after_fork)


@atomic
def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()
    with contained("continuing after a fork"):
        sessions.restart_after_fork(steps.current_span_id())


def _flush_private_provider() -> None:
    if provider := providers.private():
        provider.shutdown()


def _processors(is_private: bool) -> list[SpanProcessor]:
    exporting = otlp.processors() if is_private else []
    return [ForeignSpanProcessor(exports=bool(exporting)), *exporting]
