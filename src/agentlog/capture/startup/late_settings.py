"""Applies a stricter setting that the program sets after start-up, as `load_dotenv()` does.

It acts when `os.environ` is written to, so that a step pays nothing for it.
"""

from __future__ import annotations

import functools
import os  # The program's own, not our copy: its `environ` is what we watch.
from collections.abc import Callable
from typing import Any

from agentlog import faults, settings
from agentlog.capture import lifecycle, switch
from agentlog.faults import contained
from agentlog.journal.records import Notice
from agentlog.startup_hook.agentlog_standby import SETTING_PREFIXES


def watch(stop_recording: Callable[[], None]) -> None:
    set_variable = os._Environ.__setitem__

    @functools.wraps(set_variable)
    def set_and_apply(environ: Any, name: Any, value: Any) -> None:
        set_variable(environ, name, value)
        if (decoded := os.fsdecode(name)).startswith(SETTING_PREFIXES):
            with contained("applying a setting"):
                _apply(decoded, stop_recording)

    os._Environ.__setitem__ = set_and_apply  # type: ignore[method-assign]


def _apply(name: str, stop_recording: Callable[[], None]) -> None:
    had_values = not settings.current().shapes_only
    for problem in settings.tighten(name):
        faults.notice(problem)
    if had_values and settings.current().shapes_only:
        _explain(f"the program set {name}, so only types and sizes were recorded from then on")
        lifecycle.record_fact(settings.SHAPES_FACT, None)
    if switch.on and switch.is_forbidden() and switch.REPLAY_VARIABLE not in os.environ:
        _explain(f"the program set {name}, so nothing was recorded from then on")
        stop_recording()


def _explain(text: str) -> None:
    """For the reader of the context alone: the user got what they asked for."""
    lifecycle.own_session().write(Notice(text=text))
