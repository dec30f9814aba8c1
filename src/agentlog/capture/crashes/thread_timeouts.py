"""Before Python 3.13, asyncio replaces the TimeoutError of a pool's task with one that lacks its frames."""

from __future__ import annotations

import opcode

from agentlog.capture.state import recorder
from agentlog.capture.state.captured_failure import Captured
from agentlog.originals import time_ns

_LONGEST_WAY_NS = 5_000_000_000
_OF_AN_AWAIT = ("YIELD_VALUE", "JUMP_BACKWARD_NO_INTERRUPT", "SEND")


def note_leaving_a_pool(error: BaseException, known: Captured) -> None:
    if type(error) is TimeoutError and error.args and type(error.args[-1]) is str:
        known.words = error.args[-1]


def original_of(error: BaseException) -> Captured | None:
    """The task's own failure, if this is its copy, which holds the very same text. None if several do."""
    if type(error) is not TimeoutError or not error.args or not _came_out_of_an_await(error):
        return None
    known = tuple(recorder.state.recent_failures.values())
    alike = [one for one in known if one.words is not None and one.words is error.args[-1]]
    recent = [one for one in alike if time_ns() - one.seen < _LONGEST_WAY_NS]
    found = [one for one in recent if one.copy is None] or [one for one in recent if one.copy == id(error)]
    if len(found) != 1:
        return None
    found[0].copy = id(error)
    return found[0]


def _came_out_of_an_await(error: BaseException) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and opcode.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] in _OF_AN_AWAIT
