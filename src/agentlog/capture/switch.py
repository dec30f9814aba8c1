"""On and off. Imports nothing heavy, so that agentlog costs nothing while it is off."""

from __future__ import annotations

import os
import sys

from agentlog.env_flags import parse_switch

PARENT_VARIABLE = "AGENTLOG_PARENT"
REPLAY_VARIABLE = "AGENTLOG_REPLAY"
CONFIG_FILE_VARIABLES = ("OTEL_CONFIG_FILE", "OTEL_EXPERIMENTAL_CONFIG_FILE")

on = False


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
    """Whether steps are being recorded."""
    return on


def enable() -> None:
    """Start recording. Safe to call any number of times; AGENTLOG=false outranks it."""
    if is_forbidden():
        return
    try:
        from agentlog.capture import otel_setup

        with otel_setup.guarded():
            from agentlog.capture import startup

            startup.start()
    except ImportError:
        if not _is_subinterpreter():
            raise


def disable() -> None:
    """Stop recording and remove the patches. Safe to call any number of times."""
    # Without the patches, a replayed program would reach its model.
    if on and REPLAY_VARIABLE not in os.environ:
        from agentlog.capture import startup

        startup.stop()


def enable_at_launch() -> None:
    """The entry point that OpenTelemetry's launcher calls, before it loads any instrumentor."""
    if not (is_own_tooling() or is_forbidden() or _is_subinterpreter()):
        from agentlog.capture import launcher

        launcher.replace_otel_hook()
        enable()


def enable_at_import() -> None:
    asked = os.environ.get("AGENTLOG", "")
    if is_own_tooling():
        return
    if PARENT_VARIABLE in os.environ:
        if not _is_subinterpreter():
            enable()
    elif parse_switch(asked):
        enable()
    elif asked.strip() and parse_switch(asked) is None:
        from agentlog import faults

        faults.report_setting_problems()


def _is_subinterpreter() -> bool:
    """Most kinds cannot load our compiled dependencies, so none is traced unless it asks."""
    from agentlog.startup_hook.agentlog_standby import is_main_interpreter

    return not is_main_interpreter()


def is_own_tooling() -> bool:
    """`agentlog context` must not open a session of its own, and so hide the one it was asked about."""
    if sys.argv[:1] == ["-m"]:
        return sys.orig_argv[-len(sys.argv)] in ("agentlog", "-magentlog")
    return bool(sys.argv) and os.path.basename(sys.argv[0]) in ("agentlog", "opentelemetry-instrument")
