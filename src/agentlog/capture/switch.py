"""Whether agentlog is on, and whether it may be. Imports nothing heavy, so being off costs nothing."""

from __future__ import annotations

import os

from agentlog.env_flags import parse_switch

PARENT_VARIABLE = "AGENTLOG_PARENT"
NARROWS_VARIABLE = "AGENTLOG_REPLAY_NARROWS"
"""Set if the test that a replay runs alone must be among those that its command runs."""
REPLAY_VARIABLE = "AGENTLOG_REPLAY"
CONFIG_FILE_VARIABLES = ("OTEL_CONFIG_FILE", "OTEL_EXPERIMENTAL_CONFIG_FILE")

on = False
"""Not part of `recorder.state`, which is not even imported while this is False."""


def is_forbidden() -> bool:
    """The environment says no, which outranks the launcher and the program."""
    return (
        parse_switch(os.environ.get("AGENTLOG", "")) is False
        or parse_switch(os.environ.get("OTEL_SDK_DISABLED", "")) is True
        or _is_disabled_by_file()
    )


def _is_disabled_by_file() -> bool:
    paths = [path for name in CONFIG_FILE_VARIABLES if (path := os.environ.get(name, "").strip())]
    if not paths:
        return False
    from agentlog import otel_config

    return any(map(otel_config.is_disabled, paths))


def is_enabled() -> bool:
    """Return whether steps are being recorded.

    Example:
        if agentlog.is_enabled():
            agentlog.log("cache state", size=3)
    """
    return on
