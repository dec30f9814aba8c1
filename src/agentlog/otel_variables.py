"""The OTEL_* variables whose values, if unusable, make OpenTelemetry raise or print a traceback."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

_COUNT = re.compile(r"OTEL_\w*ATTRIBUTE_(COUNT|VALUE_LENGTH)_LIMIT|OTEL_SPAN_(EVENT|LINK)_COUNT_LIMIT")
_BATCH_SIZE = re.compile(
    r"OTEL_BSP_(MAX_QUEUE_SIZE|MAX_EXPORT_BATCH_SIZE|SCHEDULE_DELAY|EXPORT_TIMEOUT)|OTEL_METRIC_EXPORT_INTERVAL"
)
_OTLP_PREFIX = "OTEL_EXPORTER_OTLP_"
_PLUGIN_GROUPS = {
    "OTEL_EXPERIMENTAL_RESOURCE_DETECTORS": "opentelemetry_resource_detector",
    "OTEL_PROPAGATORS": "opentelemetry_propagator",
    "OTEL_PYTHON_CONTEXT": "opentelemetry_context",
    "OTEL_PYTHON_ID_GENERATOR": "opentelemetry_id_generator",
    "OTEL_PYTHON_METER_PROVIDER": "opentelemetry_meter_provider",
    "OTEL_PYTHON_TRACER_PROVIDER": "opentelemetry_tracer_provider",
}
_LIST_WORDS = {"OTEL_PROPAGATORS": {"none"}, "OTEL_EXPERIMENTAL_RESOURCE_DETECTORS": {"*"}}
"""The variables that take a list, and what may stand in it beside plugins."""


def unusable(environ: Mapping[str, str]) -> dict[str, str]:
    """What is wrong with each, by its name."""
    names = [name for name in list(environ) if name.startswith("OTEL_")]
    return {name: reason for name in names for reason in _objections(name, environ)}


def is_usable(name: str, environ: Mapping[str, str]) -> bool:
    return not any(_objections(name, environ))


def _objections(name: str, environ: Mapping[str, str]) -> Iterator[str]:
    value = environ.get(name, "")
    if _COUNT.fullmatch(name) and value.strip() and not _is_within(value, int, 0):
        yield "is not a whole number from 0 up"
    elif _BATCH_SIZE.fullmatch(name) and value.strip() and not _is_within(value, int, 1):
        yield "is not a whole number from 1 up"
    elif name.startswith(_OTLP_PREFIX) and value.strip():
        if name.endswith("_TIMEOUT") and not _is_within(value, float, 0.001, 1e9):
            yield "is not a number of seconds above 0, without a unit"
        elif name.endswith("_COMPRESSION") and value.strip().lower() not in ("none", "gzip", "deflate"):
            yield "is not none, gzip or deflate"
    elif name == "OTEL_TRACES_SAMPLER_ARG":
        takes_ratio = environ.get("OTEL_TRACES_SAMPLER", "").lower().endswith("traceidratio")
        if takes_ratio and not _is_within(value, float, 0, 1):
            yield "is not a number from 0 to 1"
    elif name in _PLUGIN_GROUPS and (value or name not in _LIST_WORDS):
        from importlib.metadata import entry_points

        given = {each.strip() for each in value.split(",")} if name in _LIST_WORDS else {value}
        if given - entry_points(group=_PLUGIN_GROUPS[name]).names - _LIST_WORDS.get(name, set()):
            yield "names a plugin that is not installed"


def _is_within(text: str, kind: type[float], least: float, most: float = float("inf")) -> bool:
    try:
        return least <= kind(text) <= most
    except ValueError:
        return False
