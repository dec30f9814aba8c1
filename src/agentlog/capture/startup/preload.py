"""Loads what we would import lazily, where an import in progress would harm the program."""

from __future__ import annotations

import functools
import importlib
import pkgutil
import threading

from agentlog.capture.startup import plugins
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.originals import os

LOADED_BY_SENDER = (".over_grpc", ".over_http", ".private_meters", ".grpc_helper")
"""They bring large libraries, and the sender handles forks itself."""


def prepare() -> None:
    # A signal handler or a finalizer that calls a tool would find this half imported.
    from agentlog.capture.tools import arguments  # noqa: F401

    os.register_at_fork(before=_before_fork)


@atomic
def _before_fork() -> None:
    """A child would wait for ever for a module that another thread was importing at the fork."""
    if threading.active_count() > 1:
        with contained("preparing for a fork"):
            _load_all()


@functools.cache
def _load_all() -> None:
    from agentlog import capture, journal, values, wire

    for package in (capture, journal, values, wire, *map(plugins.load, ("analysis", "api", "views"))):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith(LOADED_BY_SENDER):
                importlib.import_module(module.name)
