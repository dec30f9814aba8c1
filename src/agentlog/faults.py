"""Keeps agentlog's own exceptions from the program, and prints its notices at run time."""

from __future__ import annotations

import contextlib
import sys
from collections import Counter
from collections.abc import Callable
from types import TracebackType

from agentlog import settings
from agentlog.interrupts import held, is_injected, open_blocks, wake
from agentlog.originals import os
from agentlog.terminal import one_line
from agentlog.values import redact_text

MAX_NOTICES = 50
MAX_NOTICE_CHARS = 400

counts: Counter[str] = Counter()
"""How often each notice came up in this process."""

listeners: list[Callable[[str, int], None]] = []
"""Called with a notice and its count at the 1st, 10th, 100th... time, so that it reaches the journal."""

_wording: dict[str, str] = {}


def notice(text: str, *, about: str | None = None) -> None:
    """Print one line the first time, and only count it after that. `about` groups lines that vary."""
    key = about or text
    first = key not in _wording
    if first:
        if len(_wording) >= MAX_NOTICES:
            return
        _wording[key] = one_line(redact_text(text))[:MAX_NOTICE_CHARS]
    text = _wording[key]
    counts[text] += 1
    if first:
        say(text)
    if _is_power_of_ten(counts[text]):
        for listener in listeners:
            with contextlib.suppress(Exception):
                listener(text, counts[text])


def _is_power_of_ten(number: int) -> bool:
    return str(number).rstrip("0") == "1"


def report_setting_problems() -> None:
    for problem in settings.current().problems:
        notice(problem)


def say(text: str) -> None:
    # Not sys.stderr: the program may be capturing it as data.
    with contextlib.suppress(OSError):
        os.write(2, f"agentlog: {text}\n".encode(errors="backslashreplace"))


class contained:
    """Keeps a fault of ours from the program. The program's own call must stay outside it.

    The program's signal handlers wait until the block is over.
    """

    __slots__ = ("_doing",)

    def __init__(self, doing: str) -> None:
        self._doing = doing

    def __enter__(self) -> None:
        open_blocks[self] = sys._getframe(1)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> bool:
        try:
            return error is not None and self._absorbs(error)
        finally:
            del open_blocks[self]
            if held:
                wake()

    def _absorbs(self, error: BaseException) -> bool:
        if any(signal.error is error for signal in held):
            return True  # It is raised again once our work is done.
        if not isinstance(error, Exception):
            return False
        # Running out of stack or memory is the program's condition, not a bug to surface in tests.
        if isinstance(error, (RecursionError, MemoryError)):
            return True
        if settings.current().strict or is_injected(error):
            return False
        with contextlib.suppress(Exception):
            detail = "" if settings.current().shapes_only else f": {error}"
            notice(f"fault while {self._doing}: {type(error).__name__}{detail}", about=self._doing)
        return True
