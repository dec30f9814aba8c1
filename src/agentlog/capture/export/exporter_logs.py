"""Keeps an exporter that runs only because agentlog is on away from the program's log and random numbers."""

from __future__ import annotations

import logging
import random
import sys
from collections.abc import Iterator
from contextvars import ContextVar

from agentlog.generator_blocks import contextmanager

_LIBRARIES = (
    "opentelemetry.exporter", "opentelemetry.util", "opentelemetry.sdk.metrics", "urllib3",
    "requests", "grpc",
)  # fmt: skip
_warnings: ContextVar[list[str] | None] = ContextVar("agentlog_export_warnings", default=None)


@contextmanager
def caught() -> Iterator[list[str]]:
    """The warnings that the libraries log in this block. The program's handlers get none of their records."""
    logged: list[str] = []
    token = _warnings.set(logged)
    try:
        yield logged
    finally:
        _warnings.reset(token)


def keep_apart_from_program() -> None:
    """For the libraries that have been imported by now."""
    for name, logger in logging.root.manager.loggerDict.copy().items():
        if name.startswith(_LIBRARIES) and isinstance(logger, logging.Logger):
            logger.addFilter(_is_the_programs)
    for name, module in sys.modules.copy().items():
        # The exporters draw their back-off from `random`, which would change a seeded program's numbers.
        if name.startswith("opentelemetry.exporter.otlp") and getattr(module, "random", None) is random:
            vars(module)["random"] = random.SystemRandom()


def _is_the_programs(record: logging.LogRecord) -> bool:
    logged = _warnings.get()
    if logged is not None and record.levelno >= logging.WARNING:
        logged.append(record.getMessage())
    return logged is None
