"""Loads and sets up OpenTelemetry so that a bad OTEL_* value prints one line, and stops nothing."""

from __future__ import annotations

import contextlib
import importlib
import logging
import os
from collections.abc import Iterator, Mapping

from agentlog import faults, otel_variables, settings
from agentlog.capture import switch

_READ_VARIABLES_AT_IMPORT = ("opentelemetry.sdk.trace", "opentelemetry.propagate")
_LOGGERS = (
    "opentelemetry.instrumentation.auto_instrumentation",
    "opentelemetry.instrumentation.auto_instrumentation._load",
    "opentelemetry.sdk.resources",
    "opentelemetry.sdk.trace.sampling",
)


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """The variables are put back afterwards, since a child process may be able to use them."""
    unusable = otel_variables.unusable(os.environ)
    if unusable:
        with contextlib.suppress(OSError):
            settings.current()  # It must see them, to report them.
    if "OTEL_TRACES_SAMPLER_ARG" in unusable:
        unusable["OTEL_TRACES_SAMPLER"] = ""
    with variables(dict.fromkeys(unusable)), _warnings_as_notices():
        for module in _READ_VARIABLES_AT_IMPORT if unusable else ():
            importlib.import_module(module)
        yield


@contextlib.contextmanager
def variables(changes: Mapping[str, str | None]) -> Iterator[None]:
    """Sets these for a while. A variable given as None is removed."""
    before = {name: os.environ.get(name) for name in changes}
    _apply(changes)
    try:
        yield
    finally:
        _apply(before)


def _apply(changes: Mapping[str, str | None]) -> None:
    for name, value in changes.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@contextlib.contextmanager
def _warnings_as_notices() -> Iterator[None]:
    def as_notice(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING and not _is_traced_child():
            error = record.exc_info[1] if record.exc_info else None
            text = f"OpenTelemetry: {record.getMessage()}" + (f": {error}" if error else "")
            faults.notice(text, about=str(error) if error else None)
        return False

    for name in _LOGGERS:
        logging.getLogger(name).addFilter(as_notice)
    try:
        yield
    finally:
        for name in _LOGGERS:
            logging.getLogger(name).removeFilter(as_notice)


def _is_traced_child() -> bool:
    """The first process has said the same, and a child's output may be a tool's result."""
    from agentlog.capture import lifecycle

    return switch.on and not lifecycle.own_session().info.root
