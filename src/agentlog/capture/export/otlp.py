"""The exporters that the OTEL_* variables name. Nothing more is imported unless they name one."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from opentelemetry.sdk.trace import SpanProcessor

from agentlog import faults
from agentlog.capture import switch
from agentlog.capture.export import otlp_settings
from agentlog.capture.export.otlp_settings import Signal
from agentlog.capture.state import recorder
from agentlog.journal import store
from agentlog.journal.records import End
from agentlog.originals import os

if TYPE_CHECKING:
    from agentlog.capture.export.destinations import Attempt, Destination
    from agentlog.capture.export.sender import Sender

OTLP_BY_PROTOCOL = {"grpc": "otlp_proto_grpc", "http/protobuf": "otlp_proto_http"}
UNASKED_METRICS_EXIT_SECONDS = 1.0

_MODULES = {"otlp_proto_grpc": "over_grpc", "otlp_proto_http": "over_http"}
_senders: dict[Signal, list[Sender]] = {"TRACES": [], "METRICS": []}


def endpoint(environ: Mapping[str, str], signal: Signal = "TRACES") -> str:
    return otlp_settings.setting(environ, signal, "ENDPOINT")


def exporter_names(environ: Mapping[str, str], signal: Signal = "TRACES") -> list[str]:
    """Entry point names. An endpoint alone is enough, and the context exporter is always there."""
    named = [name.strip().lower() for name in environ.get(f"OTEL_{signal}_EXPORTER", "").split(",")]
    named = list(filter(None, named)) or (["otlp"] if endpoint(environ, signal) else [])
    kept = (name for name in named if name not in ("none", "agentlog"))
    return [_otlp(environ, signal) if name == "otlp" else name for name in kept]


def processors() -> list[SpanProcessor]:
    return [processor for name in exporter_names(os.environ) if (processor := _processor(name))]


def start_metrics() -> None:
    """They go to the program's meter provider once it has one, and until then to the OTLP endpoint."""
    named = exporter_names(os.environ, "METRICS")
    if not named or switch.REPLAY_VARIABLE in os.environ:  # A replay uses no tokens.
        return
    from opentelemetry import metrics

    from agentlog.capture.export import model_metrics

    if not _senders["METRICS"]:
        _senders["METRICS"] += [_metrics_sender(name) for name in named if name in _MODULES]

    def measure(end: End, of_span: Mapping[str, Any]) -> None:
        with faults.contained("measuring a model call"):
            call, provider = model_metrics.measured(end, of_span), metrics.get_meter_provider()
            # The API's placeholders cannot flush. A library that reports to its vendor must get nothing.
            if hasattr(provider, "force_flush") and not any(recorder.state.providers.is_for_vendor.values()):
                model_metrics.record(provider, call)
            else:
                for sender in _senders["METRICS"]:
                    sender.add(call, 0)

    recorder.state.measure_call = measure


def shut_down() -> None:
    """Spans and metrics are sent side by side. Where spans are not arriving, we do not wait for metrics."""
    for sender in _senders["METRICS"]:
        sender.wake()
    if provider := recorder.state.providers.private:
        provider.shutdown()
    is_down = any(sender.is_failing for sender in _senders["TRACES"])
    for sender in _senders["METRICS"]:
        sender.is_shut |= is_down and endpoint(os.environ, "METRICS") == endpoint(os.environ)
        sender.shutdown()


def _processor(name: str) -> SpanProcessor | None:
    from agentlog.capture.export.sender import Schedule, Sender
    from agentlog.capture.export.span_export import SendingProcessor

    load = functools.partial(_load_otlp, name, "TRACES") if name in _MODULES else _plugin(name)
    if load is None:
        faults.notice(f"no trace exporter named {name!r} is installed; check the OTEL_* variables")
        return None
    seconds = _number("OTEL_BSP_SCHEDULE_DELAY", 1000) / 1000
    sizes = _number("OTEL_BSP_MAX_QUEUE_SIZE", 8192), _number("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 512)
    address = (name.startswith("otlp") and endpoint(os.environ)) or f"the {name} exporter"
    report = functools.partial(_report, "spans", address)
    _senders["TRACES"].append(sender := Sender(load, report, Schedule(seconds, min(seconds, 0.05), *sizes)))
    return SendingProcessor(sender)


def _metrics_sender(name: str) -> Sender:
    """Many backends take only traces, so a refusal ends metrics in silence unless the user asked."""
    from agentlog.capture.export.sender import Schedule, Sender

    asking = ("OTEL_METRICS_EXPORTER", "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT")
    is_asked = any(os.environ.get(variable, "").strip() for variable in asking)

    def stop() -> None:
        sender.is_shut |= not is_asked

    def load() -> Callable[[], Destination]:
        from agentlog.capture.export.private_meters import Aggregating

        make = _load_otlp(name, "METRICS")
        return lambda: Aggregating(make(), stop)

    seconds = _number("OTEL_METRIC_EXPORT_INTERVAL", 60_000) / 1000
    schedule = Schedule(seconds, seconds, capacity=65_536, batch_size=8192)
    if is_asked:
        address = endpoint(os.environ, "METRICS") or f"the {name} exporter"
        sender = Sender(load, functools.partial(_report, "metrics", address), schedule)
    else:
        sender = Sender(load, lambda _: None, schedule._replace(exit_seconds=UNASKED_METRICS_EXIT_SECONDS))
    return sender


def _load_otlp(name: str, signal: Signal) -> Callable[[], Destination]:
    return functools.partial(importlib.import_module(f"{__package__}.{_MODULES[name]}").destination, signal)


def _plugin(name: str) -> Callable[[], Callable[[], Destination]] | None:
    from importlib.metadata import entry_points

    from agentlog.capture.export.destinations import Plugin

    def load() -> Callable[[], Destination]:
        make = found[0].load()
        return lambda: Plugin(make())

    found = list(entry_points(group="opentelemetry_traces_exporter", name=name))
    return load if found else None


def _report(what: str, address: str, attempt: Attempt) -> None:
    if attempt.problem and _reports_for_run(os.getpid(), "export"):
        faults.notice(f"{what} are not reaching {address}: {attempt.problem}", about=f"exporting {what}")
    elif attempt.warning and _reports_for_run(os.getpid(), "export-warning"):
        faults.notice(
            f"{address} accepted the {what}, and warns: {attempt.warning}", about="a backend's warning"
        )


@functools.cache
def _reports_for_run(pid: int, topic: str) -> bool:
    return recorder.state.journal is None or store.is_first_to_tell(recorder.state.journal.launch, topic)


def _otlp(environ: Mapping[str, str], signal: Signal) -> str:
    protocol = otlp_settings.protocol(environ, signal)
    return OTLP_BY_PROTOCOL.get(protocol, f"otlp over {protocol}")


def _number(variable: str, default: int) -> int:
    given = os.environ.get(variable, "").strip()
    return int(given) if given.isdecimal() and int(given) else default
