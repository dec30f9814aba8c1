"""The ways in which agentlog is turned on and off. Imports nothing heavy until it is turned on."""

from __future__ import annotations

import os
import sys

from agentlog.capture import switch
from agentlog.capture.switch import PARENT_VARIABLE, REPLAY_VARIABLE, is_forbidden
from agentlog.env_flags import parse_switch


def enable() -> None:
    """Start recording in this process, and patch the supported libraries.

    A program under `agentlog run` does not need it. It is safe to call any number of times, and does nothing
    if `AGENTLOG=false` is set.

    Example:
        agentlog.enable()
    """
    if is_forbidden():
        return
    try:
        from agentlog.capture.startup import otel_setup

        with otel_setup.guarded():
            from agentlog.capture.startup import installation

            installation.start()
    except ImportError:
        if not _is_subinterpreter():
            raise


def disable() -> None:
    """Stop recording and remove the patches.

    It is safe to call any number of times. It does nothing during a replay.

    Example:
        agentlog.disable()
    """
    # Without the patches, a replayed program would reach its model.
    if switch.on and REPLAY_VARIABLE not in os.environ:
        from agentlog.capture.startup import installation

        installation.stop()


def enable_at_launch() -> None:
    """The entry point that OpenTelemetry's launcher calls, before it loads any instrumentor."""
    if not (is_own_tooling() or is_forbidden() or _is_subinterpreter()):
        from agentlog.capture.startup import launcher

        launcher.replace_otel_hook()
        enable()


def enable_from_hook() -> None:
    """Called by our `sitecustomize`. It does what OpenTelemetry's does, other instrumentations included."""
    if not is_own_tooling():
        from agentlog.capture.startup import launcher

        enable()
        launcher.load_other_instrumentations()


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
