"""Before Python 3.13, asyncio replaces the TimeoutError of a pool's task with one that lacks its frames."""

from __future__ import annotations

import opcode

from agentlog.capture.state import recorder
from agentlog.capture.state.captured_failure import Captured
from agentlog.originals import time_ns

_LONGEST_WAY_NS = 5_000_000_000
_OF_AN_AWAIT = ("YIELD_VALUE", "JUMP_BACKWARD_NO_INTERRUPT", "SEND")


def original_of(error: BaseException, wording: int) -> Captured | None:
    """The task's own failure, if this is such a copy. They reach the loop in the order they were raised."""
    if type(error) is not TimeoutError or not _came_out_of_an_await(error):
        return None
    known = tuple(recorder.state.recent_failures.values())
    alike = [one for one in known if one.left_a_pool and one.wording == wording]
    recent = [one for one in alike if time_ns() - one.seen < _LONGEST_WAY_NS]
    own = (one for one in recent if one.copy == (id(error), id(error.args)))
    if found := next(own, None) or next((one for one in recent if one.copy is None), None):
        found.copy = id(error), id(error.args)
    return found


def _came_out_of_an_await(error: BaseException) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and opcode.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] in _OF_AN_AWAIT
