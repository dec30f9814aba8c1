"""Python's own hooks for failures that nothing caught. The hook that was there still runs."""

from __future__ import annotations

import atexit
import contextlib
import functools
import sys
import threading
from types import TracebackType

from agentlog.capture.crashes import exits
from agentlog.capture.crashes.error_steps import UNCAUGHT, report
from agentlog.capture.state import recorder
from agentlog.faults import contained

_reported: set[int] = set()
"""The ids of uncaught exceptions, which `sys.last_value` keeps alive."""


@functools.cache
def install() -> None:
    previous, previous_of_threads, previous_unraisable = (
        sys.excepthook,
        threading.excepthook,
        sys.unraisablehook,
    )

    def excepthook(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        try:
            _reported.add(id(error))
            _report_crash(error)
        finally:
            previous(kind, error, traceback)

    def thread_excepthook(failed: threading.ExceptHookArgs) -> None:
        try:
            report_thread_failure(failed.exc_value)
        finally:
            previous_of_threads(failed)

    def unraisablehook(failed: sys.UnraisableHookArgs) -> None:
        try:
            report(failed.exc_value, "unraisable")
        finally:
            previous_unraisable(failed)

    sys.excepthook, sys.unraisablehook = excepthook, unraisablehook
    threading.excepthook = thread_excepthook
    recorder.state.before_close.insert(0, _report_what_another_hook_took)
    with contained("watching for an exit"):
        exits.watch()
    atexit.register(_keep_exit_by_sigint)  # Before our other exit hooks, so that it runs after them.


def is_thread_hook_ours() -> bool:
    return getattr(threading.excepthook, "__globals__", None) is globals()


def report_thread_failure(error: BaseException | None) -> None:
    if not isinstance(error, SystemExit):
        report(error, "in a thread")


def _report_what_another_hook_took() -> None:
    """rich, typer and others replace the hook and never call ours."""
    if (error := _uncaught()) is not None and id(error) not in _reported:
        _report_crash(error)


def _report_crash(error: BaseException) -> None:
    with contained("recording the printed exceptions"):
        exits.record_what_was_mentioned(error)
    report(error, UNCAUGHT)


def _keep_exit_by_sigint() -> None:
    """After an uncaught Ctrl-C, Python ends by SIGINT, which stops a shell's loop.

    Older versions remember only how the last `exec` of a string ended, and importing a dataclass runs one.
    """
    if type(_uncaught()) is KeyboardInterrupt and not hasattr(sys, "ps1"):
        with contextlib.suppress(KeyboardInterrupt):
            exec("raise KeyboardInterrupt", {})


def _uncaught() -> BaseException | None:
    error = getattr(sys, "last_value", None)
    if isinstance(error, BaseException) and error.__traceback__:
        # pytest and debuggers set it too, for exceptions that they caught further in.
        top = error.__traceback__.tb_frame
        if top.f_back is None and top.f_code.co_name in ("<module>", "_run_module_as_main"):
            return error
    return None
