"""On and off. Imports nothing heavy, so that agentlog costs nothing while it is off."""

from __future__ import annotations

import os
import sys

from agentlog.truth import parse_switch

PARENT_VARIABLE = "AGENTLOG_PARENT"
REPLAY_VARIABLE = "AGENTLOG_REPLAY"

on = False


def is_forbidden() -> bool:
    """The environment says no, which outranks the launcher and the program."""
    return (
        parse_switch(os.environ.get("AGENTLOG", "")) is False
        or os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true"
    )


def is_enabled() -> bool:
    """Whether steps are being recorded."""
    return on


def enable() -> None:
    """Start recording. Safe to call any number of times; AGENTLOG=false outranks it."""
    if not is_forbidden():
        from agentlog.capture import startup

        startup.start()


def disable() -> None:
    """Stop recording and remove the patches. Safe to call any number of times."""
    # Without the patches, a replayed program would reach its model.
    if on and REPLAY_VARIABLE not in os.environ:
        from agentlog.capture import startup

        startup.stop()


def enable_at_launch() -> None:
    """The entry point that OpenTelemetry's launcher calls, before it loads any instrumentor."""
    if _is_traceable() and not is_forbidden():
        from agentlog.capture import launcher

        launcher.replace_otel_hook()
        enable()


def enable_at_import() -> None:
    asked = os.environ.get("AGENTLOG", "")
    if parse_switch(asked) or PARENT_VARIABLE in os.environ:
        if _is_traceable():
            enable()
    elif asked.strip() and parse_switch(asked) is None and not is_own_tooling():
        from agentlog import faults

        faults.report_setting_problems()


def _is_traceable() -> bool:
    from agentlog.startup_hook.agentlog_standby import is_main_interpreter

    # Our compiled dependencies cannot be loaded in a subinterpreter.
    return is_main_interpreter() and not is_own_tooling()


def is_own_tooling() -> bool:
    """`agentlog context` must not open a session of its own, and so hide the one it was asked about."""
    if sys.argv[:1] == ["-m"]:
        return sys.orig_argv[-len(sys.argv)] in ("agentlog", "-magentlog")
    return bool(sys.argv) and os.path.basename(sys.argv[0]) in ("agentlog", "opentelemetry-instrument")
