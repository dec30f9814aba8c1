"""The variables of a comprehension that failed.

From Python 3.12 a comprehension runs in the frame around it. When it raises, its variables are cleared, or
get their outer values back, before any handler runs. So they are saved at the moment of the raise.
"""

from __future__ import annotations

import dis
import functools
import sys
from collections.abc import Mapping
from types import CodeType, FrameType
from typing import Any

from agentlog.capture.frame_locals import locals_of
from agentlog.capture.sources import locate
from agentlog.capture.tracing import Tracer
from agentlog.interrupts import atomic, deliver, held

_ARE_INLINED = sys.version_info >= (3, 12)


class _Saved:
    """Kept as the frame's `f_trace`, its one writable slot, so that it lives no longer than the frame."""

    def __init__(self, error: BaseException, names: frozenset[str], variables: dict[str, object]) -> None:
        self.key, self.variables = (id(error), names), variables

    def __call__(self, *_: object) -> None:
        """Python calls this only while the program has a trace function."""


def watch() -> None:
    if _ARE_INLINED and _tracer.attach() is None:
        _tracer.everywhere(True)


def stop_watching() -> None:
    if _ARE_INLINED:
        _tracer.detach()


def variables_at_raise(error: BaseException, frame: FrameType) -> tuple[Mapping[str, Any], frozenset[str]]:
    """The frame's variables, and the names whose values at the raise are lost and must not be looked up."""
    entry = error.__traceback__
    while entry is not None and entry.tb_frame is not frame:
        entry = entry.tb_next
    # A frame that the exception has not reached is still inside its comprehension.
    if entry is None or not (names := _names_at(frame.f_code, entry.tb_lasti)):
        return locals_of(frame), frozenset()
    saved = frame.f_trace
    known = saved.variables if isinstance(saved, _Saved) and saved.key == (id(error), names) else {}
    others = {name: value for name, value in locals_of(frame).items() if name not in names}
    return known | others, names.difference(known)


@atomic
def _on_raise(code: CodeType, offset: int, error: BaseException) -> None:
    """Runs for every frame that any exception passes through, so most calls must end at the first test."""
    try:
        if locate(code.co_filename)[1] and (names := _names_at(code, offset)):
            frame = sys._getframe(1)
            if frame.f_trace is None or isinstance(frame.f_trace, _Saved):
                variables = locals_of(frame)
                frame.f_trace = _Saved(
                    error, names, {name: variables[name] for name in names if name in variables}
                )
    except Exception:
        pass  # It would replace the program's exception. `contained` needs stack, which may have run out.
    # At the end of a loop, Python drops whatever this raises. The signal then waits for the next call.
    if held and not isinstance(error, (StopIteration, StopAsyncIteration)):
        deliver()


_tracer = Tracer("comprehensions", {"RAISE": _on_raise})


def _names_at(code: CodeType, offset: int) -> frozenset[str]:
    return frozenset(name for name, start, end in _scopes(code) if start <= offset < end)


@functools.lru_cache(maxsize=1024)
def _scopes(code: CodeType) -> tuple[tuple[str, int, int], ...]:
    """Each comprehension variable, with the offsets between which it hides the outer one."""
    if not _ARE_INLINED or dis.opmap["LOAD_FAST_AND_CLEAR"] not in code.co_code[::2]:
        return ()
    scopes, instructions = [], list(dis.get_instructions(code))
    for place, instruction in enumerate(instructions):
        if instruction.opname == "LOAD_FAST_AND_CLEAR":
            scopes.append((instruction.argval, instruction.offset, _end_of_loop(instructions[place:])))
    return tuple(scopes)


def _end_of_loop(instructions: list[dis.Instruction]) -> int:
    """The offset of the last jump back to the first loop. A filter's jump may come before the body."""
    head = next(each.offset for each in instructions if each.opname in ("FOR_ITER", "GET_ANEXT"))
    first = instructions[0].offset
    jumps = (each for each in instructions if each.opname == "JUMP_BACKWARD" and first < each.argval <= head)
    return max((each.offset for each in jumps), default=head)
