"""Turns the events of the project's own code into a `CallLog`.

The callbacks run for every line, so they are written for speed. A function whose allowance is spent rests:
each of its lines is disabled once it has run, and a line that is new to the run wakes it.
"""

from __future__ import annotations

import gc
import inspect
import sys
import traceback
from types import CodeType, FrameType, TracebackType
from typing import Any

from agentlog import faults
from agentlog.capture import sources
from agentlog.capture.calls.call_log import LINES_OF_A_CALL, CallLog, LiveCall, OwnFunction, Use
from agentlog.capture.calls.outlines import forget_sources
from agentlog.capture.tracing import DEPTH, DISABLE, Tracer
from agentlog.interrupts import is_injected
from agentlog.journal.calls import GAP, ROUTINE_FROM
from agentlog.values.kinds import kind_of
from agentlog.values.sketches import MISSING, attribute

COMMON_FROM = 2
"""A line that this many passing tests have run does not wake its function."""
_FAMILIAR_FROM, _WELL_KNOWN_FROM = 40, 200
"""Tests, after which a frugal log keeps no lines of a function, and then no call unless the test made it."""
_MUTED_FROM = 2000
"""Calls of a function, in the whole suite, that were only counted."""
_UNSEEN = "functions that most tests of this suite run may be missing; agentlog replay --calls has them all"
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_AFTER_WAKING = 20
_OVERDRAFT = 60
"""What a call that is in progress may still record."""
_MAX_YIELDS = 8
_ASYNC_YIELD = "async_generator_wrapped_value"
"""The type that tells an asynchronous generator's `yield` from its `await`."""
_MAX_VARIABLES = 30
_FRAMES_TO_A_PARENT = 40
_PARTS_OF_A_LINE = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>", "__annotate__")
_RUNS_HANDLERS = "agentlog.capture.startup.signal_handlers"
_REPORTERS = (
    "_pytest._io", "_pytest._code", "_pytest.assertion.util", "_pytest.assertion._", "unittest.util",
    "agentlog.capture.crashes", "traceback",
)  # fmt: skip


class CallTracer:
    def __init__(self) -> None:
        self.log: CallLog | None = None
        """Nothing is recorded while this is None."""
        self.functions: dict[int, OwnFunction] = {}
        """By the id of the code."""
        self._last_id = 0
        self._armed_for: CallLog | None = None
        self._muted: list[OwnFunction] = []
        self._tracer = Tracer(
            "calls",
            {
                "PY_START": self._on_start,
                "LINE": self._on_line,
                "PY_RETURN": self._on_return,
                "PY_YIELD": self._on_yield,
                "PY_UNWIND": self._on_unwind,
            },
            in_threads=True,
        )

    def switch_to(self, log: CallLog | None) -> None:
        if self.log is not None and self._tracer.was_removed():
            self.log.notes.append(
                "later calls are missing: a debugger or the recursion limit ended the tracing"
            )
        self.log = log
        if log is not None:
            if reason := self._tracer.attach():
                faults.notice(f"calls are not recorded: {reason}")
            self._tracer.everywhere(True)
            if log is not self._armed_for:
                self._armed_for = log
                self._rearm_muted(log)

    def stop(self) -> None:
        self.switch_to(None)
        self._tracer.detach()
        forget_sources()

    def _on_start(self, code: CodeType, _: int) -> object:
        function = self.functions.get(id(code))
        try:
            if function is None and (function := self._discover(sys._getframe(DEPTH))) is None:
                return DISABLE
            use, log = function.use, self.log
            if log is None:
                return None
            if use.log is not log:
                use = self._enter(function, log)
            use.count += 1
            if use.left <= 0:
                if not use.is_resting:
                    use.is_resting, use.rests = True, use.rests + 1
                if not log.allowance.keeps_every_call and (
                    use.count > 1 or not _keeps_first_call(function, sys._getframe(DEPTH))
                ):
                    function.skipped += 1
                    if code.co_flags & _RESUMABLE:
                        if use.open and (stale := log.open.get(key := id(sys._getframe(DEPTH)))):
                            log.end(stale, key)
                    elif function.skipped > _MUTED_FROM or (
                        log.allowance.skips_routine and function.runs > _WELL_KNOWN_FROM
                    ):
                        function.mute()
                        self._muted.append(function)
                        return DISABLE
                    return None
            call = self._begin(use, log, sys._getframe(DEPTH), function.parameters)
            if use.is_resting:
                call.rests = -1
        except Exception as error:
            _contain(error)
        return None

    def _on_line(self, code: CodeType, line: int) -> object:
        try:
            function, log = self.functions[id(code)], self.log
            use = function.use
            if log is None:
                function.use, function.has_disabled_events = Use(function, None, 0), True
                self._armed_for = None
                return DISABLE
            if use.log is not log:
                use = self._enter(function, log)
                if use.is_resting and function.outline[line] is function.opening:
                    frame = sys._getframe(DEPTH)
                    if _keeps_first_call(function, frame):
                        self._begin(use, log, frame, function.parameters).rests = -1
            if use.is_resting:
                if line in use.seen or function.passed[line] >= COMMON_FROM:
                    use.seen.add(line)
                    function.has_disabled_events = True
                    return DISABLE
                use.is_resting, use.left = False, _AFTER_WAKING
                if function.has_disabled_events:
                    self._rearm(function)
            frame = sys._getframe(DEPTH)
            call = log.open.get(id(frame))
            if call is None or call.use is not use:
                call = (
                    self._begin(use, log, frame, function.parameters)
                    if function.outline[line] is function.opening
                    else self._join(use, log, frame)
                )
            if line not in use.seen and not call.is_reporting:
                use.seen.add(line)
                call.is_novel = True
            statement = function.outline[line]
            if statement is not call.statement or statement.is_loop or call.rests != use.rests:
                self._finish_statement(call, log, frame)
                call.statement = statement
                call.lines.append((statement.line, self._last_id, {}))
                call.size += 1
                if len(call.lines) > LINES_OF_A_CALL:
                    middle = slice(LINES_OF_A_CALL // 4, -LINES_OF_A_CALL // 4)
                    call.lines[middle] = [_as_gap(call.lines[middle])]
            use.left -= 1
            if use.left < -_OVERDRAFT:
                use.is_resting, use.rests = True, use.rests + 1
        except Exception as error:
            _contain(error)
        return None

    def _on_return(self, code: CodeType, _: int, value: object) -> object:
        try:
            use, log = self.functions[id(code)].use, self.log
            if log is None or use.log is not log:
                return None
            if not use.open:
                if not use.is_resting or log.allowance.keeps_every_call:
                    return None
                use.function.has_disabled_events = True
                return DISABLE
            frame = sys._getframe(DEPTH)
            if (call := log.open.get(id(frame))) is not None and call.use is use:
                self._finish_statement(call, log, frame)
                call.result = self._sketch(call, log, value)
                log.end(call, id(frame))
        except Exception as error:
            _contain(error)
        return None

    def _on_unwind(self, code: CodeType, _: int, raised: BaseException | None) -> None:
        if (log := self.log) is None or id(code) not in self.functions:
            return
        try:
            frame = sys._getframe(DEPTH)
            if (call := log.open.get(id(frame))) is not None and call.use.function.code is code:
                self._finish_statement(call, log, frame)
                call.error = self._sketch(call, log, raised)
                log.end(call, id(frame))
        except Exception as error:
            _contain(error)

    def _on_yield(self, code: CodeType, _: int, value: object) -> object:
        try:
            use, log = self.functions[id(code)].use, self.log
            is_yield = code.co_flags & inspect.CO_GENERATOR
            if code.co_flags & inspect.CO_ASYNC_GENERATOR and kind_of(value).name == _ASYNC_YIELD:
                is_yield, [value] = True, gc.get_referents(value)
            if not is_yield or (use.is_resting and use.log is log):
                use.function.has_disabled_events |= use.is_resting
                return DISABLE
            if log is not None and (call := log.open.get(id(sys._getframe(DEPTH)))) and call.use is use:
                call.yields += 1
                if call.yields <= _MAX_YIELDS:
                    call.yielded += (self._sketch(call, log, value),)
        except Exception as error:
            _contain(error)
        return None

    def _discover(self, frame: FrameType) -> OwnFunction | None:
        code, module = frame.f_code, frame.f_globals.get("__name__")
        if not is_own(frame) or code.co_name in _PARTS_OF_A_LINE:
            return None
        # Of the bodies of modules and classes, only the main script's does more than define things.
        if not code.co_flags & inspect.CO_OPTIMIZED and (code.co_name, module) != ("<module>", "__main__"):
            return None
        function = self.functions[id(code)] = OwnFunction(code, module)
        return function

    def _enter(self, function: OwnFunction, log: CallLog) -> Use:
        if function.has_disabled_events:
            self._rearm(function)
        if (use := log.uses.get(function)) is None:
            function.runs += 1
            use = log.uses.setdefault(function, Use(function, log, log.allowance.lines))
            if log.allowance.is_frugal and function.runs > _FAMILIAR_FROM and not _is_test(function.code):
                use.left, use.is_resting, use.rests = 0, True, 1
        function.use = use
        return use

    def _rearm_muted(self, log: CallLog) -> None:
        """No start will do that for them."""
        skips = log.allowance.skips_routine
        for function in self._muted:
            use = function.use
            if not function.has_disabled_events or use.log is log or (skips and use.is_routine):
                continue
            if skips and min(map(function.passed.__getitem__, list(use.seen)), default=0) >= ROUTINE_FROM:
                use.is_routine = True
            else:
                self._rearm(function)
        if skips:
            log.notes.append(_UNSEEN)

    def _rearm(self, function: OwnFunction) -> None:
        function.has_disabled_events = False
        self._tracer.within(function.code)

    def _begin(self, use: Use, log: CallLog, frame: FrameType, parameters: tuple[str, ...]) -> LiveCall:
        sketcher, args = log.sketcher, {}
        before = sketcher.cost
        if parameters:
            variables = use.function.read_variables(frame)
            # Of an object, only the type: its fields cost more than all the rest of a call.
            brief = "self" if use.is_resting and log.allowance.is_frugal else None
            for name in parameters:
                if name in variables:
                    args[name] = sketcher.sketch(variables[name], sketcher.depth if name == brief else 0)
        self._last_id = number = self._last_id + 1
        call = LiveCall(number, use, args)
        call.size = cost = sketcher.cost - before + 2
        use.left -= cost
        caller, is_reporting = frame.f_back, False
        for _ in range(_FRAMES_TO_A_PARENT):
            if caller is None:
                break
            parent = log.open.get(id(caller))
            if parent is not None and parent.use.function.code is caller.f_code:
                call.parent, call.parent_frame = parent.id, id(caller)
                is_reporting |= parent.is_reporting
                break
            if id(caller.f_code) not in self.functions:
                is_reporting |= str(caller.f_globals.get("__name__")).startswith(_REPORTERS)
            caller = caller.f_back
        call.is_reporting = is_reporting
        use.count -= is_reporting
        log.begin(call, id(frame))
        return call

    def _join(self, use: Use, log: CallLog, frame: FrameType) -> LiveCall:
        """A call that is already running. A parameter that it may have changed is no longer its argument."""
        function = use.function
        changed = {path[0] for each in function.outline.values() for path in each.targets if len(path) == 1}
        call = self._begin(
            use, log, frame, tuple(name for name in function.parameters if name not in changed)
        )
        call.rests = -1
        return call

    def _finish_statement(self, call: LiveCall, log: CallLog, frame: FrameType) -> None:
        use = call.use
        if call.rests != use.rests:
            # Lines went by unseen, so any variable may have changed.
            call.rests, call.statement = use.rests, None
            found = {} if use.is_resting else use.function.read_variables(frame)
            names = [name for name in found if name.isidentifier() and not name.startswith("__")]
            changes = {name: self._sketch(call, log, found[name]) for name in names[:_MAX_VARIABLES]}
            call.lines.append((GAP, call.lines[-1][1] if call.lines else call.id, changes))
        elif call.statement is not None and call.statement.targets:
            variables, changes = use.function.read_variables(frame), call.lines[-1][2]
            for path in call.statement.targets:
                value = variables.get(path[0], MISSING)
                if value is MISSING and path[0] not in frame.f_code.co_varnames:
                    value = frame.f_globals.get(path[0], MISSING)
                for name in path[1:]:
                    value = attribute(value, name)
                if value is not MISSING:
                    changes[".".join(path)] = self._sketch(call, log, value)

    def _sketch(self, call: LiveCall, log: CallLog, value: object) -> Any:
        before = log.sketcher.cost
        sketch = log.sketcher.sketch(value)
        if cost := log.sketcher.cost - before:
            call.size += cost
            call.use.left -= cost
        return sketch


def is_own(frame: FrameType) -> bool:
    filename = frame.f_code.co_filename
    if str(frame.f_globals.get("__package__")).startswith("agentlog."):  # Run with `python -m`.
        return False
    return not filename.startswith("<") and sources.locate(filename)[1] and not sources.is_ours(frame)


def hide_tracer(error: BaseException) -> None:
    """A timeout or the recursion limit often strikes in a callback, which would pass for the failing line."""
    entry = error.__traceback__
    while entry is not None:
        if _is_in_the_tracer(entry.tb_next):
            entry.tb_next = None
        entry = entry.tb_next
    if error.__context__ is not None and _is_in_the_tracer(error.__context__.__traceback__):
        error.__context__ = error.__context__.__context__


def _is_in_the_tracer(entry: TracebackType | None) -> bool:
    return entry is not None and entry.tb_frame.f_globals.get("__name__") in (__name__, Tracer.__module__)


def _is_test(code: CodeType) -> bool:
    return code.co_name.startswith("test")


def _keeps_first_call(function: OwnFunction, frame: FrameType) -> bool:
    return function.runs <= _WELL_KNOWN_FROM or (frame.f_back is not None and _is_test(frame.f_back.f_code))


def _as_gap(lines: list[tuple[int, int, dict[str, Any]]]) -> tuple[int, int, dict[str, Any]]:
    return GAP, lines[0][1], {name: value for line in lines for name, value in line[2].items()}


def _contain(error: Exception) -> None:
    """As `faults.contained`, which is too slow for every line. A signal handler's exception passes."""
    if isinstance(error, RecursionError | MemoryError):
        return
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if is_injected(error) or any(frame.f_globals.get("__name__") == _RUNS_HANDLERS for frame in frames):
        raise error
    with faults.contained("recording calls"):
        raise error
