"""The exit code of a process that ends by `SystemExit`, and the line that raised it.

Python calls no hook for this, and an exit handler is not told the code. But the interpreter reads the
exception's `code` once every frame is gone, which nothing else does. So that attribute becomes a property.
"""

from __future__ import annotations

import functools
import gc
import sys
import traceback
from collections.abc import Iterable, Mapping
from types import FrameType, MethodType, TracebackType
from typing import Any

from agentlog.capture import lifecycle, sessions, sources, switch
from agentlog.capture.crashes import error_steps, failure_capture, frames, storms
from agentlog.capture.crashes.control_flow import outcome_of
from agentlog.capture.state import recorder
from agentlog.capture.texts import cut, kept_message
from agentlog.faults import contained
from agentlog.journal.recording import EXIT_FACT
from agentlog.journal.results import BEFORE_EXIT, RECORDED_AT_EXIT
from agentlog.originals import os
from agentlog.startup_hook.agentlog_standby import SUPERVISED_VARIABLE
from agentlog.values import known_mark

MAX_MESSAGE_CHARS = 200
MAX_PLACES_MENTIONED = 8


def watch() -> None:
    if sys.implementation.name != "cpython":
        return
    (members,) = gc.get_referents(vars(SystemExit))
    slot = members["code"]

    def read(error: SystemExit) -> object:
        code = slot.__get__(error)
        if sys._getframe().f_back is None and code is not None and not (isinstance(code, int) and code == 0):
            with contained("recording the exit"):
                _record(error, code)
        return code

    def put(descriptor: object) -> None:
        members["code"] = descriptor
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()

    ours = property(read, slot.__set__, slot.__delete__, slot.__doc__)
    put(ours)
    # Holding `ours` too, since bytecode that was specialised for it has only a borrowed reference.
    recorder.state.before_close.append(lambda: put(slot) if members["code"] is ours else None)
    if sys.version_info < (3, 12):
        sys.exit = _making_the_exception(sys.exit)


def _making_the_exception(exit: Any) -> Any:
    """Python 3.11 passes a bare code up the stack, until a handler asks for the exception."""

    @functools.wraps(exit)
    def exit_with_exception(*args: object, **kwargs: object) -> None:
        __tracebackhide__ = True
        try:
            exit(*args, **kwargs)
        except SystemExit:
            raise

    return exit_with_exception


def _record(error: SystemExit, code: object) -> None:
    session, journal = lifecycle.own_session(), recorder.state.journal
    if not switch.on or journal is None or not (session.info.root or journal.has_written):
        return
    # Anything but a number is printed, and gives 1.
    status = code % 256 if isinstance(code, int) else 1
    fact: dict[str, object] = {"code": status}
    if not (session.info.root and SUPERVISED_VARIABLE in os.environ):
        session.exit_code = status  # `agentlog run` sees the true end, which may yet be a signal.
    # On Python 3.11, it may have none yet.
    error.__traceback__ = error.__traceback__ or _traceback_in_flight()
    in_click = _click_locals(error)
    shown = _shown_by_click(in_click.get("report"))
    wraps_another = shown is not None and (shown.__cause__ or shown.__context__) is not None
    raised = shown if shown and not (wraps_another or _is_a_usage_error(shown)) else error
    for frame, line in _stack(raised):
        file, is_own = sources.locate(frame.f_code.co_filename)
        if is_own and not sources.is_ours(frame):
            fact["at"] = f"{file}:{line} {frame.f_code.co_qualname}"
            with contained("recording the values at the exit"):
                # Describing the error itself would call `str` on its code, as Python is about to.
                bare = SystemExit().with_traceback(raised.__traceback__)
                fact["frames"] = [one for one in frames.describe_error(bare).frames if one.own]
            break
    if type(said := code if raised is error else getattr(raised, "message", None)) is str:
        fact["message"] = cut(kept_message(said), MAX_MESSAGE_CHARS)
    lifecycle.record_fact(EXIT_FACT, fact)
    cause = error.__cause__ or error.__context__ or (shown if wraps_another else None)
    if cause is None and in_click and not in_click.get("report") and recorder.state.before_click_exit:
        error_steps.record(recorder.state.before_click_exit, BEFORE_EXIT, None)
    elif cause is None:
        record_what_was_mentioned(error)
    elif not isinstance(cause, SystemExit) and not _is_a_usage_error(cause):
        error_steps.report(cause, BEFORE_EXIT)


def note_mentioned(handled: Exception) -> None:
    """It was printed, or logged in words. It becomes a step only if the process exits with a failing code."""
    if not (switch.on and sessions.current() is lifecycle.own_session() and outcome_of(handled) == "error"):
        return
    mentioned, place = recorder.state.mentioned, storms.place_of(handled)
    if place in mentioned or len(mentioned) < MAX_PLACES_MENTIONED:
        if known := failure_capture.already_captured(handled):
            mentioned[place] = known, known_mark()
        elif place not in mentioned or mentioned[place][1] is not known_mark():
            mentioned[place] = failure_capture.captured_apart(handled), known_mark()


def record_what_was_mentioned(last: BaseException) -> None:
    """But for those that the exception which ends the process is, or holds."""
    mentioned = tuple(recorder.state.mentioned.values()) if switch.on else ()
    if not mentioned:
        return
    if not isinstance(last, SystemExit):
        frames.describe_error(last)  # Its frames may name a secret that they hold.
    told = {*map(failure_capture.wording_of, storms.chain_of(last))}
    for captured, mark in mentioned:
        may_hold_a_secret = mark is not known_mark() and not captured.is_journalled  # One was learned since.
        if not (captured.surfaced or may_hold_a_secret or captured.wording in told):
            captured.surfaced += (("logged", 0),)
            error_steps.record(captured, "logged", None, {RECORDED_AT_EXIT: True})


def note_click_exit(handled: BaseException | None) -> None:
    """It is described now and not held, since a test runner may catch the exit and go on."""
    recorder.state.before_click_exit = None
    if switch.on and handled and outcome_of(handled) == "error" and not _is_a_usage_error(handled):
        recorder.state.before_click_exit = failure_capture.captured(handled, span_started=0)


def _click_locals(error: SystemExit) -> Mapping[str, object]:
    """Of the frame that raised it, if that is click's."""
    frame = next((one for one, _ in _stack(error) if not sources.is_ours(one)), None)
    return frame.f_locals if frame and frame.f_globals.get("__name__") == "click.core" else {}


def _shown_by_click(show: object) -> BaseException | None:
    """click exits after its handler, holding only the method that prints it."""
    shown = show.__self__ if type(show) is MethodType else None
    return shown if isinstance(shown, Exception) else None


def _is_a_usage_error(error: BaseException | None) -> bool:
    """It is no bug, and its frames may hold a password under a name such as `value`."""
    return any(kind.__name__ == "UsageError" and "click" in kind.__module__ for kind in type(error).__mro__)


def _stack(error: BaseException) -> Iterable[tuple[FrameType, int]]:
    """Innermost first. On Python 3.11, `__traceback__` ends at the last handler, if there was one."""
    passed = list(traceback.walk_tb(error.__traceback__))[::-1]
    caller = passed[-1][0].f_back if passed else None
    return [*passed, *(traceback.walk_stack(caller) if caller else ())]


def _traceback_in_flight() -> TracebackType | None:
    """The interpreter holds it, and has only just made its outermost entry."""
    for each in reversed(gc.get_objects(0)):
        if type(each) is TracebackType and each.tb_frame.f_back is None:
            return each if each.tb_frame.f_code.co_name in ("<module>", "_run_module_as_main") else None
    return None
