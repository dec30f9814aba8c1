"""The calls of one test or process while they are being recorded, in bounded memory."""

from __future__ import annotations

from collections import Counter, deque
from types import CodeType
from typing import NamedTuple

from agentlog.capture.calls.outlines import Outline, Statement, outline_of
from agentlog.capture.frame_locals import locals_of, quick_locals_of
from agentlog.values.sketches import MISSING, Sketch, Sketcher

FIRST_CALLS, NOVEL_CALLS, LAST_CALLS = 1000, 1000, 2000
SIZE_OF_EACH = 15_000
"""Of the first, the novel and the last calls: about how many lines and containers they may hold."""
LINES_OF_A_CALL = 400
_LAST_BEGUN = 50
_MAX_OPEN = 4000
_VARIADIC = (0x04, 0x08)
_SHARES_LOCALS = frozenset(("locals", "vars", "exec", "f_locals"))

LiveLine = tuple[int, int, dict[str, Sketch]]
"""As `journal.calls.Line`."""


class Allowance(NamedTuple):
    """How much is recorded of a function that runs a lot. Every line that runs is noted in any case."""

    lines: int
    """About how many of each function's lines and values, before only its new lines are."""
    keeps_every_call: bool
    """Its later calls still get their arguments and results."""
    depth: int = 3
    is_frugal: bool = False
    """A function that many tests have run gets at most the arguments and result of its first call."""
    skips_routine: bool = False
    """A function that most tests run goes unseen, until it reaches a line that few have run."""


class OwnFunction:
    __slots__ = (
        "cached_in", "code", "failed", "has_disabled_events", "module", "opening", "outline", "parameters",
        "passed", "read_variables", "runs", "skipped", "use",
    )  # fmt: skip

    def __init__(self, code: CodeType, module: object) -> None:
        self.code, self.module = code, module
        self.outline: Outline = outline_of(code)
        count = (
            code.co_argcount + code.co_kwonlyargcount + sum(bool(code.co_flags & flag) for flag in _VARIADIC)
        )
        self.parameters = code.co_varnames[:count]
        self.read_variables = quick_locals_of if _SHARES_LOCALS.isdisjoint(code.co_names) else locals_of
        self.passed: Counter[int] = Counter()
        self.failed: Counter[int] = Counter()
        """By line, how many tests have run it."""
        self.has_disabled_events = True
        self.skipped = 0
        """How many of its calls were only counted."""
        self.opening: Statement | None = None
        """Once it is muted, the statement that shows that a call has begun."""
        self.runs = 0
        """In how many logs it has run."""
        self.cached_in: set[str] = set()
        """The attributes and globals that a caller has stored its result in."""
        self.use = Use(self, None, 0)

    @property
    def is_muted(self) -> bool:
        """It is called so often that its start is disabled for good."""
        return self.opening is not None

    def mute(self) -> None:
        lines = [line for _, _, line in self.code.co_lines() if line in self.outline]
        self.opening = self.outline[min(filter(None, lines), default=self.code.co_firstlineno)]


class Use:
    """One function's part in one log."""

    __slots__ = ("count", "function", "is_resting", "is_routine", "left", "log", "open", "rests", "seen")

    def __init__(self, function: OwnFunction, log: CallLog | None, left: int) -> None:
        self.function, self.log, self.left = function, log, left
        self.seen: set[int] = set()
        self.is_resting = False
        """Its allowance is spent, and the lines that it has run are disabled."""
        self.is_routine = False
        """It ran only lines that many tests have, so they may stay disabled."""
        self.count = self.open = self.rests = 0


class LiveCall:
    __slots__ = (
        "args", "error", "id", "is_first", "is_novel", "is_reporting", "lines", "parent", "parent_frame",
        "rests", "result", "size", "statement", "use", "yielded", "yields",
    )  # fmt: skip

    def __init__(self, number: int, use: Use, args: dict[str, Sketch]) -> None:
        self.id, self.use, self.args, self.rests = number, use, args, use.rests
        self.parent = self.parent_frame = self.size = self.yields = 0
        self.lines: list[LiveLine] = []
        self.statement: Statement | None = None
        """The one that is running."""
        self.result = self.error = MISSING
        self.yielded: tuple[Sketch, ...] = ()
        self.is_first = False
        self.is_novel = False
        """It, or a call inside it, was the first to run some line."""
        self.is_reporting = False
        """A test runner made it, to print a value."""


class CallLog:
    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self.sketcher = Sketcher(allowance.depth)
        self.uses: dict[OwnFunction, Use] = {}
        self.open: dict[int, LiveCall] = {}
        """By the id of the frame, which is not kept."""
        self.notes: list[str] = []
        self.spent = 0
        """The size of all calls that have ended."""
        self._first: list[LiveCall] = []
        self._novel: list[LiveCall] = []
        self._last_ended: deque[LiveCall] = deque()
        self._last_begun: deque[LiveCall] = deque(maxlen=_LAST_BEGUN)
        self._novel_size = self._last_size = 0

    def begin(self, call: LiveCall, frame_id: int) -> None:
        if (abandoned := self.open.get(frame_id)) is not None:  # A generator that was never finished.
            self.end(abandoned, frame_id)
        self.open[frame_id] = call
        call.use.open += 1
        if call.is_reporting:
            return
        if len(self._first) < FIRST_CALLS and self.spent < SIZE_OF_EACH:
            call.is_first = True
            self._first.append(call)
        else:
            self._last_begun.append(call)
            if len(self.open) > _MAX_OPEN:
                for key in list(self.open)[_MAX_OPEN // 4 : -_MAX_OPEN // 4]:
                    self.open.pop(key, None)

    def end(self, call: LiveCall, frame_id: int) -> None:
        self.open.pop(frame_id, None)
        call.use.open -= 1
        self.spent += call.size
        if call.is_first or call.is_reporting:
            return
        if call.is_novel and len(self._novel) < NOVEL_CALLS and self._novel_size < SIZE_OF_EACH:
            self._novel.append(call)
            self._novel_size += min(call.size, LINES_OF_A_CALL)
            if (parent := self.open.get(call.parent_frame)) is not None:
                parent.is_novel = True
            return
        last = self._last_ended
        last.append(call)
        self._last_size += min(call.size, 10 * LINES_OF_A_CALL)
        while len(last) > LAST_CALLS or (self._last_size > SIZE_OF_EACH and len(last) > 1):
            self._last_size -= min(last.popleft().size, 10 * LINES_OF_A_CALL)

    def calls(self) -> list[LiveCall]:
        """In the order that they began."""
        kept = [*self._first, *self._novel, *self._last_ended, *self._last_begun, *self.open.values()]
        return sorted({call for call in kept if not call.is_reporting}, key=lambda call: call.id)

    def discard(self) -> None:
        """Frees the calls now. Each refers back to this log, so they would wait for the collector."""
        for held in (self.uses, self.open, self._first, self._novel, self._last_ended, self._last_begun):
            held.clear()
